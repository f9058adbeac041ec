"""How often a player's move keeps the value of solved positions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ttt_fast.errors import MustBeAskedError
from ttt_fast.game import SIDES, Game
from ttt_fast.graph.history import TooManyAtOnceError
from ttt_fast.graph.positions import Array
from ttt_fast.matches.position_sets import PositionGroup
from ttt_fast.players.player import Player
from ttt_fast.results.accuracy import PlyAccuracy, StrategyAccuracy, WrongMove
from ttt_fast.results.fields import Interval
from ttt_fast.results.odds import wilson
from ttt_fast.runtime import progress

_FEWEST_DRAWN, _MOST_TRIES = 1000, 100  # moves of a player that samples: in all, and in one position
_ASKED_AT_ONCE, _DRAWN_AT_ONCE = 4096, 256
_VALUES = {1: "win", 0: "draw"}  # where all is lost, every move has the same value


class SolvedSet(NamedTuple):
    """The positions that count, which are those with both right and wrong moves."""

    layers: list[PositionGroup]
    values: list[Array]  # as `move_values` gives them
    unsettled: Counter[int]  # by ply
    is_sample: bool

    @classmethod
    def of(cls, layers: Sequence[PositionGroup], values: Sequence[Array], is_sample: bool) -> "SolvedSet":
        found = cls([], [], Counter(), is_sample)
        for layer, each in zip(layers, values, strict=True):
            found.unsettled[layer.positions.ply] += int(np.isnan(each).all(0).sum())
            if (counts := np.fmin.reduce(each) < np.fmax.reduce(each)).any():
                found.layers.append(layer.of(counts))
                found.values.append(each[:, counts])
        return found

    @property
    def positions(self) -> int:
        return sum(map(len, self.layers))


def accuracy_of(
    name: str, players: Mapping[Game, Player], solved: SolvedSet, seed: int, limit: int
) -> StrategyAccuracy:
    """`players` has the strategy's player for each game of the set, since its boards may differ in who began."""
    tries = 0  # in each position, if it must be asked for moves
    try:
        with progress.task(f"Asking {name}", solved.positions) as advance, progress.hidden():
            chances = [_chances(players[layer.positions.start.game], layer, advance) for layer in solved.layers]
    except MustBeAskedError:
        tries, chance = min(math.ceil(_FEWEST_DRAWN / solved.positions), _MOST_TRIES), np.random.default_rng([seed, 1])
        with progress.task(f"Asking {name}", solved.positions * tries) as advance, progress.hidden():
            chances = [
                _frequencies(players[layer.positions.start.game], layer, tries, chance, advance)
                for layer in solved.layers
            ]
    right, counts = defaultdict[int, float](float), Counter[int]()
    for layer, values, each in zip(solved.layers, solved.values, chances, strict=True):
        right[layer.positions.ply] += len(layer) - float(np.minimum((each * (_costs(values) > 0)).sum(0), 1).sum())
        counts[layer.positions.ply] += len(layer)

    def figures(right: float, positions: int) -> tuple[float | None, Interval | None]:
        """No chance from 0 to 1 varies more than a coin's toss does, so Wilson's interval is wide enough."""
        independent = 1 if solved.is_sample else tries  # samples for each position
        interval = wilson(right * independent, positions * independent) if positions and independent else None
        return right / positions if positions else None, interval

    def at_ply(ply: int) -> PlyAccuracy:
        share, interval = figures(right[ply], counts[ply])
        return PlyAccuracy(
            ply=ply, positions=counts[ply], unsettled=solved.unsettled[ply], accuracy=share, interval=interval
        )

    share, interval = figures(sum(right.values()), solved.positions)
    return StrategyAccuracy(
        strategy=name,
        method="simulation" if tries else "exact",
        accuracy=share,
        interval=interval,
        by_ply=tuple(map(at_ply, sorted(counts + solved.unsettled))),
        mistakes=_worst(solved, chances, limit),
    )


def _costs(values: Array) -> Array:
    """[move, position]: the value that the move loses; 0 if it may not be played."""
    return np.asarray(np.nan_to_num(np.fmax.reduce(values) - values))


def _chances(player: Player, layer: PositionGroup, advance: progress.Advance) -> Array:
    """[move, position]"""
    found = []
    for first in range(0, len(layer), _ASKED_AT_ONCE):
        some = layer.of(slice(first, first + _ASKED_AT_ONCE))
        with some.new_history(np.zeros(len(some), np.int64)) as history:
            found.append(player.required_policy().weights(some.positions.in_games(history), np.float64))
        advance(len(some))
    return np.hstack(found)


def _frequencies(
    player: Player, layer: PositionGroup, tries: int, chance: np.random.Generator, advance: progress.Advance
) -> Array:
    """[move, position]: the share of the tries in which it was played."""
    asked = layer.of(np.tile(np.arange(len(layer)), tries))
    seeds, draws, cells = chance.integers(2**53, size=len(asked)), chance.random(len(asked)), list[int]()
    while len(cells) < len(asked):
        rows = slice(len(cells), len(cells) + int(min(player.games_at_once(layer.positions.start), _DRAWN_AT_ONCE)))
        some = asked.of(rows)
        with some.new_history(seeds[rows]) as history, suppress(TooManyAtOnceError):
            history.can_restart = True
            cells += player.choose(some.positions.in_games(history), draws[rows]).tolist()
            advance(len(some))
    return np.asarray((np.reshape(cells, (tries, 1, len(layer))) == layer.positions.open_cells()).mean(0))


def _worst(solved: SolvedSet, chances: Sequence[Array], limit: int) -> tuple[WrongMove, ...]:
    """Of equal ones, the fullest board, whose right move is the easiest to see."""

    def of_layer(layer: PositionGroup, values: Array, chances: Array) -> Iterator[WrongMove]:
        costs, cells = _costs(values), layer.positions.open_cells()
        is_wrong, mean_costs = (costs > 0) & (chances > 0), (chances * costs).sum(0)
        order = np.argsort(-mean_costs.round(12), kind="stable")
        order = order[np.sort(np.unique(layer.positions.keys[order], axis=0, return_index=True)[1])]  # each once
        for at in order[is_wrong[:, order].any(0)][:limit].tolist():
            value = np.nanmax(values[:, at])
            yield WrongMove(
                board=str(layer.positions.position(at)),
                turn=SIDES[layer.positions.mover],
                line=None if layer.lines is None else int(layer.lines[at]),
                value=_VALUES[int(value)],
                plays=tuple(cells[is_wrong[:, at], at].tolist()),
                chance=min(float(chances[is_wrong[:, at], at].sum()), 1.0),
                cost=float(mean_costs[at]),
                safe=tuple(cells[values[:, at] == value, at].tolist()),
            )

    found = [move for each in zip(solved.layers, solved.values, chances, strict=True) for move in of_layer(*each)]
    return tuple(sorted(found, key=lambda move: (-round(move.cost, 12), move.board.count(".")))[:limit])
