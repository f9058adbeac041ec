"""Perfect play on one position of Connect Four, by narrowing the bounds on each move's score within a time limit."""

from functools import partial

from ttt_fast.game import Cells, Position, cells_of
from ttt_fast.kernels.lookahead.connect_four import ask_four, search_four_on
from ttt_fast.kernels.lookahead.proof import OPEN
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.searches import SearchTables
from ttt_fast.solving.verdicts import Enough, Verdict, Verdicts, winning_game, wins_in_one

_NODES_A_CALL = 20_000


class FourSolver:
    def __init__(self, position: Position, tables: SearchTables) -> None:
        self._position, self._search, places = position, tables.four, len(position.open_cells)
        self._bits = self._search.bit_of.array.tolist()
        sides = position.mover, 1 - position.mover
        self._marks = [sum(self._bits[cell] for cell in cells_of(position.marks[side])) for side in sides]
        self._canonical = {cell: position.mirror_images(cell)[0] for cell in self._moves_after(())}
        lowest, highest, wins = -(places // 2), (places + 1) // 2, wins_in_one(position)
        self._bounds = {cell: (highest if cell in wins else lowest, highest) for cell in self._canonical.values()}

    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        """For each legal move, from the middle out. The quickest questions about any move come first."""
        with Stopwatch(seconds) as clock, progress.timed_task("Searching", seconds) as show:
            while targets := {cell: _next_target(*each) for cell, each in self._bounds.items() if each[0] < each[1]}:
                if clock.is_over() or (is_enough and is_enough(self._verdicts())):
                    break
                cell = max(targets, key=lambda cell: abs(2 * targets[cell] - 1))
                (low, high), target = self._bounds[cell], targets[cell]
                answer = ask_four(self._search, *self._marks, cell, target)
                while answer == OPEN and not clock.is_over():
                    answer = search_four_on(self._search, _NODES_A_CALL)
                    show(clock.seconds())
                if answer != OPEN:
                    self._bounds[cell] = (target, high) if answer else (low, target - 1)
        return self._verdicts()

    def continuation(self, cell: int) -> Cells:
        canonical = self._canonical[cell]
        low, high = self._bounds[canonical]
        wins, plies = partial(self._wins, low > 0), self._plies(low if low > 0 else high)
        return self._position.turned(
            winning_game(wins, self._moves_after, canonical, low > 0, plies, low == high), cell
        )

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
        answer = ask_four(self._search, marks[last], marks[1 - last], line[-1], score if is_winners else 1 - score)
        while answer == OPEN and nodes > 0:
            answer, nodes = search_four_on(self._search, _NODES_A_CALL), nodes - _NODES_A_CALL
        return None if answer == OPEN else bool(answer) == is_winners

    def _verdicts(self) -> Verdicts:
        return {cell: self._verdict(canonical) for cell, canonical in self._canonical.items()}

    def _plies(self, score: int) -> int:
        """To the end of a game with that score, which is not 0."""
        places = len(self._position.open_cells)
        return 2 * ((places + 1) // 2 - score) + 1 if score > 0 else 2 * (places // 2 + score) + 2

    def _verdict(self, cell: int) -> Verdict:
        low, high = self._bounds[cell]
        if low > 0 or high < 0:
            is_ranked = low == high and not self._may_be_sooner_than(low)
            return Verdict("win" if low > 0 else "loss", self._plies(low) if is_ranked else None)
        return Verdict("draw", len(self._position.open_cells)) if low == high else Verdict(None, None)

    def _may_be_sooner_than(self, score: int) -> bool:
        """Whether another such win or loss, of unknown length, may be. An unknown length must rank as the longest."""
        unknown = [(low, high) for low, high in self._bounds.values() if low < high]
        if score > 0:
            return any(low > 0 and high > score for low, high in unknown)
        return any(high < 0 and low < score for low, high in unknown)


def _next_target(low: int, high: int) -> int:
    """It halves the bounds, but keeps far from 0 while it can: a question about a sooner end takes a smaller search."""
    middle = (low + high) // 2
    if middle <= 0:
        return min(middle, -(-low // 2)) + 1 if low < 0 else 1
    return max(middle, high // 2) + 1
