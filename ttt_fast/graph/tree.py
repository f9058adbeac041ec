"""The tree of a match's games. It keeps apart the games that reach one position, which a bot that remembers may
go on to play differently. So it is far larger than a graph of positions, and serves only where that will not do.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import RemembersError, TooManyPositionsError
from ttt_fast.game import Position
from ttt_fast.graph.dense import DenseLayer
from ttt_fast.graph.history import History
from ttt_fast.graph.passes import Graph, NextLayer
from ttt_fast.graph.positions import Array, Match, Positions
from ttt_fast.graph.reachable import graph_for
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.layers.steps import GOES_ON
from ttt_fast.runtime import progress
from ttt_fast.runtime.threads import Done, check_stop

_MOST_CELLS_A_LAYER = 1 << 27  # of all its games' histories
_WIDTH_OF_ESTIMATE, _DOUBT = 16, 3


class TreeLayer(NamedTuple):
    positions: Positions  # one for each game so far, with its history
    outcomes: NDArray[np.int8]  # or GOES_ON
    going: Positions  # those of them that go on, and are followed
    stands_for: float  # how many games of the whole tree each of those stands for

    @property
    def moves(self) -> NDArray[np.int16]:
        """[game, ply]"""
        assert self.positions.history
        return self.positions.history.moves


def walk(start: Position, match: Match, width: float = math.inf, is_trial: bool = False) -> Iterator[TreeLayer]:
    """Follows every game, or in each layer a sample of `width` of them, which is the same in every run.

    A layer is given before its mover is asked about it.
    """
    history, chance, stands_for = History.at(start, np.zeros(1, np.int64)), np.random.default_rng(0), 1.0
    positions, history.is_trial = Positions.at(start).in_games(history), is_trial
    while len(positions):
        check_stop()
        outcomes = positions.outcomes(())
        going = np.flatnonzero(outcomes == GOES_ON)
        if len(going) > width:
            stands_for *= len(going) / width
            going = np.sort(chance.choice(going, int(width), replace=False))
        here = positions[going]
        yield TreeLayer(positions, outcomes, here, stands_for)
        if not len(here):
            return
        at, moves = np.nonzero(match[here.mover].weights(here, np.int64).T)
        if len(at) * start.game.cells > _MOST_CELLS_A_LAYER:
            raise _too_many_games(start, match[0].name if match[0].remembers else match[1].name)
        history = history.branches(going[at], here.ply, here.open_cells()[moves, at])
        positions = here[at].after(here.open_places()[moves, at]).in_games(history)


def _too_many_games(start: Position, name: str) -> TooManyPositionsError:
    error = TooManyPositionsError(
        f"{name} remembers earlier moves, so exact work must follow each of its games, and on {start.game.size} they "
        "are too many. Use `ttt simulate`, `ttt compare` or `ttt tournament`, or --from a later position."
    )
    error.reason = "it remembers earlier moves, and has too many games to follow"
    return error


class GameTree(Graph):
    """A slot is a row of its layer's history."""

    def __init__(self, start: Position, match: Match) -> None:
        super().__init__(start, match, fold=False)
        self._match = match
        for _ in self._within_limits(walk(start, match, _WIDTH_OF_ESTIMATE), _DOUBT):
            pass  # so that a tree which is far too large is refused after a few games
        with progress.task("Following every game", self.places + 1) as advance:
            self.layers = []
            for layer in self._within_limits(walk(start, match), 1):
                self.layers.append(layer)
                advance(1)
        self.sizes = [len(layer.positions) for layer in self.layers] + [0] * (self.places + 1 - len(self.layers))

    def _within_limits(self, layers: Iterator[TreeLayer], doubt: float) -> Iterator[TreeLayer]:
        asked = [0.0, 0.0]
        for layer in layers:
            mover, policy = layer.going.mover, self._match[layer.going.mover]
            asked[mover] += len(layer.going) * layer.stands_for
            if policy.remembers and asked[mover] > doubt * policy.most_replayed:
                raise _too_many_games(self.start, policy.name)
            yield layer

    def survey(self, depth: int, slots: Words) -> tuple[NDArray[np.int8], Positions]:
        return self.layers[depth].outcomes[slots], self.layers[depth].positions[slots]

    def _children(self, positions: Positions) -> NDArray[np.int32]:
        """A move that the match never plays leads to slot 0, whatever is there."""
        if not len(positions):
            return np.zeros((positions.move_count, 0), np.int32)
        going = self.layers[positions.depth].going
        played = self._match[going.mover].weights(going, np.int64).T != 0
        children = np.where(played, played.cumsum().reshape(played.shape) - 1, 0)
        return np.ascontiguousarray(children[np.searchsorted(self.slots(going), self.slots(positions))].T, np.int32)

    def slots(self, positions: Positions) -> Words:
        assert positions.games is not None
        return positions.games

    def _next_layer(self, depth: int, layer: Array) -> NextLayer:
        return DenseLayer(np.zeros((len(layer), [*self.sizes, 0][depth + 1]), layer.dtype))

    def _step_size(self, depth: int) -> tuple[int, bool]:
        return max(self.sizes[depth], 1), False


def on_graph(start: Position, match: Match, work: Callable[[Graph], Done], whole: bool = False) -> Done:
    """Does `work` on the match's positions or, once a player turns out to remember, on its tree of games."""
    try:
        return work(graph_for(start, match, whole))
    except RemembersError:
        return work(GameTree(start, match))
