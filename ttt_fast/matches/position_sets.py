"""The positions on which accuracy is measured, and the value of each of their moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ttt_fast.bots.loading import players_of
from ttt_fast.game import NO_MOVE, Game, Position, X
from ttt_fast.graph.history import History
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.graph.retrograde import scores_at
from ttt_fast.kernels.base.keys import Words, place_numbers
from ttt_fast.kernels.layers.steps import GOES_ON
from ttt_fast.notation.stacks import moves_to
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.simulation.run import new_run
from ttt_fast.solving.perfect_play import solver_for, tables_from
from ttt_fast.solving.verdicts import WORTH, all_have_values

_FEW_CELLS, _FEW_CELLS_WITH_GRAVITY = 12, 16  # which have under 200,000 positions
_MOST_SOLVED_WHOLE = 16  # cells
_LEAST_SECONDS = 0.02  # for one position. Fewer that are settled say more than many that are only begun.
_PASSES = 3


@dataclass(frozen=True)
class PositionGroup:
    """Positions of one game and one ply, in which the game goes on."""

    positions: Positions  # from the empty board
    moves: Array  # [position, ply]: an order of play that reaches it, for a bot that reads that
    lines: Words | None = None  # [position]: where it is in a file

    def __len__(self) -> int:
        return len(self.positions)

    def of(self, chosen: slice | Array) -> "PositionGroup":
        return PositionGroup(
            self.positions[chosen], self.moves[chosen], None if self.lines is None else self.lines[chosen]
        )

    def new_history(self, seeds: Words) -> History:
        """In which no bot has been asked yet, so that each position gets a fresh copy."""
        moves = np.full((len(self), self.positions.start.game.cells), NO_MOVE, np.int16)
        moves[:, : self.positions.ply] = self.moves
        return History(moves, np.zeros(moves.shape, np.int8), seeds)


def are_few(game: Game) -> bool:
    return game.cells <= (_FEW_CELLS_WITH_GRAVITY if game.has_gravity else _FEW_CELLS)


def all_positions(game: Game) -> Iterator[PositionGroup]:
    layer = _layer(game, np.zeros((1, 0), np.int16))
    while len(layer):
        yield layer
        moves, at = np.nonzero(layer.positions.playable())
        cells = layer.positions.open_cells()[moves, at]
        following = PositionGroup(layer.positions[at].after(cells), np.column_stack([layer.moves[at], cells]))
        following = following.of(np.unique(following.positions.keys, axis=0, return_index=True)[1])
        layer = following.of(following.positions.outcomes(()) == GOES_ON)


def random_positions(game: Game, count: int, seed: int) -> Iterator[PositionGroup]:
    """One from each of so many random games, at a random move of it. So they are independent, and some may repeat."""
    start = Position(game)
    (player,) = players_of(start, "random")
    moves = new_run(start, player, player, seed).record(range(count))[1].moves.T
    plies = np.random.default_rng(seed).integers((moves != NO_MOVE).sum(1))
    return (_layer(game, moves[plies == ply, :ply]) for ply in np.unique(plies).tolist())


def given_positions(positions: Iterable[tuple[int, Position]]) -> Iterator[PositionGroup]:
    """From those of a file, with their lines. A game that is over is left out."""
    groups = defaultdict[tuple[int, Game], list[Sequence[int]]](list)
    for line, position in positions:
        if not position.result:
            groups[position.ply, position.game].append((line, *moves_to(position)))
    for (_, game), rows in groups.items():
        table = np.array(rows)
        yield replace(_layer(game, table[:, 1:]), lines=table[:, 0])


def _layer(game: Game, moves: Array) -> PositionGroup:
    positions, place_of = Positions.at(Position(game), len(moves)), place_numbers(Position(game))
    for cells in moves.T:
        positions = positions.after(place_of[cells])
    return PositionGroup(positions, moves)


def needs_search(game: Game) -> bool:
    return game.cells > _MOST_SOLVED_WHOLE


def move_values(layers: Sequence[PositionGroup], seconds: float) -> list[Array]:
    """For each layer, [move, position]: 1, 0 or -1 for the mover, or NaN if the move may not be played.

    A position that is not settled within `seconds`, which all share, has only NaN.
    """
    if not any(needs_search(layer.positions.start.game) for layer in layers):
        return [_from_solution(layer.positions) for layer in layers]
    boards = [[layer.positions.position(at) for at in range(len(layer))] for layer in layers]
    settled = _searched({position for each in boards for position in each}, seconds)
    return [
        np.array([[settled.get(each, {}).get(cell, np.nan) for cell in each.open_cells] for each in positions]).T
        for positions in boards
    ]


def _from_solution(positions: Positions) -> Array:
    values = np.full((positions.move_count, len(positions)), np.nan)
    for move, (places, is_playable) in enumerate(zip(positions.open_places(), positions.playable(), strict=True)):
        keys = positions[is_playable].after(places[is_playable]).keys[:, 0]
        values[move, is_playable] = np.sign(scores_at(positions.start, positions.depth + 1, keys))
    return values if positions.mover == X else -values


def _searched(positions: Iterable[Position], seconds: float) -> dict[Position, dict[int, int]]:
    """The fullest boards come first, since they are quickest, and leave their spare time to the others."""
    waiting, settled = sorted(positions, key=lambda each: (-each.ply, each.marks)), dict[Position, dict[int, int]]()
    tables = cache(lambda game: tables_from(Position(game)))
    with Stopwatch(seconds) as clock, progress.task("Solving", len(waiting)) as advance, progress.hidden():
        for _ in range(_PASSES):
            for done, position in enumerate(waiting):
                if (left := seconds - clock.seconds()) <= 0:
                    return settled
                share = min(max(left / (len(waiting) - done), _LEAST_SECONDS), left)
                verdicts = solver_for(position, tables(position.game)).solve(share, all_have_values)
                if all_have_values(verdicts):
                    settled[position] = {cell: WORTH[str(verdict.value)] for cell, verdict in verdicts.items()}
                    advance(1)
            waiting = [position for position in waiting if position not in settled]
    return settled
