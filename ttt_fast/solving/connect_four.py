"""Perfect play on one position of Connect Four, by narrowing the bounds on each move's score within a time limit."""

from functools import partial

from ttt_fast.game import Cells, Position, cells_of
from ttt_fast.kernels.base.pointers import integers, zeros
from ttt_fast.kernels.lookahead.connect_four import OPEN, bits_of_cells
from ttt_fast.kernels.lookahead.connect_four_moves import ask_four, find_game, narrow_on
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.searches import SearchTables
from ttt_fast.solving.verdicts import Enough, Verdict, Verdicts, winning_game, wins_in_one

_NODES_A_CALL, _NODES_FOR_A_GAME = 20_000, 2_000_000


class FourSolver:
    def __init__(self, position: Position, tables: SearchTables) -> None:
        self._position, self._search, places = position, tables.four, len(position.open_cells)
        self._bits = bits_of_cells(position.game)
        sides = position.mover, 1 - position.mover
        self._marks = [sum(self._bits[cell] for cell in cells_of(position.marks[side])) for side in sides]
        self._canonical = {cell: position.mirror_images(cell)[0] for cell in self._moves_after(())}
        self._cells = list(dict.fromkeys(self._canonical.values()))
        lowest, highest, wins = -(places // 2), (places + 1) // 2, wins_in_one(position)
        self._bounds = integers(
            [(self._bits[cell], highest if cell in wins else lowest, highest) for cell in self._cells]
        )
        self._game = zeros(places)

    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        """For each legal move, from the middle out."""
        with Stopwatch(seconds) as clock, progress.timed_task("Searching", seconds) as show:
            while not (clock.is_over() or (is_enough and is_enough(self._verdicts()))):
                if narrow_on(self._search, *self._marks, self._bounds, len(self._cells), _NODES_A_CALL):
                    break
                show(clock.seconds())
        return self._verdicts()

    def continuation(self, cell: int) -> Cells:
        canonical = self._canonical[cell]
        move, low, high = self._bounds.array[self._cells.index(canonical)].tolist()
        if low == high and (plies := find_game(self._search, *self._marks, move, low, _NODES_FOR_A_GAME, self._game)):
            game = tuple(map(self._bits.index, self._game.array[:plies].tolist()))
        else:
            wins, plies = partial(self._wins, low > 0), self._plies(low if low > 0 else high)
            game = winning_game(wins, self._moves_after, canonical, low > 0, plies, low == high)
        return self._position.turned(game, cell)

    def _moves_after(self, line: Cells) -> list[int]:
        """From the middle out."""
        game = self._position.game
        moves = game.legal_moves([cell for cell in self._position.open_cells if cell not in line])
        return sorted(moves, key=lambda cell: abs(2 * (cell % game.columns) + 1 - game.columns))

    def _wins(self, is_for_mover: bool, line: Cells, plies: int, nodes: float) -> bool | None:
        marks = self._marks.copy()
        for depth, cell in enumerate(line[:-1]):
            marks[depth % 2] |= self._bits[cell]
        last = (len(line) - 1) % 2  # who made the last move: 0 for the mover
        score, is_winners = (len(self._position.open_cells) + 2 - plies) // 2, (last == 0) == is_for_mover
        target, bound = score if is_winners else 1 - score, OPEN
        while bound == OPEN and nodes > 0:
            bound = ask_four(self._search, marks[last], marks[1 - last], self._bits[line[-1]], target, _NODES_A_CALL)
            nodes -= _NODES_A_CALL
        return None if bound == OPEN else (bound >= target) == is_winners

    def _verdicts(self) -> Verdicts:
        bounds = [(low, high) for _, low, high in self._bounds.array.tolist()]
        unknown = [(low, high) for low, high in bounds if low < high]
        verdicts = {cell: self._verdict(*each, unknown) for cell, each in zip(self._cells, bounds, strict=True)}
        return {cell: verdicts[canonical] for cell, canonical in self._canonical.items()}

    def _plies(self, score: int) -> int:
        """To the end of a game with that score, which is not 0."""
        places = len(self._position.open_cells)
        return 2 * ((places + 1) // 2 - score) + 1 if score > 0 else 2 * (places // 2 + score) + 2

    def _verdict(self, low: int, high: int, unknown: list[tuple[int, int]]) -> Verdict:
        if low > 0 or high < 0:
            is_ranked = low == high and not _may_be_sooner_than(low, unknown)
            return Verdict("win" if low > 0 else "loss", self._plies(low) if is_ranked else None)
        return Verdict("draw", len(self._position.open_cells)) if low == high else Verdict(None, None)


def _may_be_sooner_than(score: int, unknown: list[tuple[int, int]]) -> bool:
    """Whether another such win or loss, of unknown length, may be. An unknown length must rank as the longest."""
    if score > 0:
        return any(low > 0 and high > score for low, high in unknown)
    return any(high < 0 and low < score for low, high in unknown)
