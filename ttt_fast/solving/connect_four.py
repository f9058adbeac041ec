"""Perfect play on one position of Connect Four, by narrowing the bounds on each move's score within a time limit."""

from ttt_fast import progress
from ttt_fast.game import Position, cells_of
from ttt_fast.kernels.lookahead.connect_four import ask_four, new_four_search, search_four_on
from ttt_fast.kernels.lookahead.proof import OPEN
from ttt_fast.solving.perfect_play import Enough, Verdict
from ttt_fast.stopwatch import Stopwatch

_NODES_A_CALL = 100_000
_MOST_TABLE_BITS = 24


class FourSolver:
    def __init__(self, position: Position) -> None:
        game, places = position.game, len(position.open_cells)
        self._position = position
        self._search = new_four_search(game, min(5 + places // 2, _MOST_TABLE_BITS))
        bits = self._search.bit_of.array.tolist()
        sides = position.mover, 1 - position.mover
        self._marks = [sum(bits[cell] for cell in cells_of(position.marks[side])) for side in sides]
        outwards = sorted(position.legal_moves, key=lambda cell: abs(2 * (cell % game.columns) + 1 - game.columns))
        self._like = {cell: position.mirror_images(cell)[0] for cell in outwards}
        self._bounds = dict.fromkeys(self._like.values(), (-(places // 2), (places + 1) // 2))

    def solve(self, seconds: float, is_enough: Enough | None = None) -> dict[int, Verdict]:
        """For each legal move, from the middle out. The quickest questions about any move come first."""
        with Stopwatch(seconds) as clock, progress.timed_task("Searching", seconds) as show:
            while targets := {cell: _next_target(*each) for cell, each in self._bounds.items() if each[0] < each[1]}:
                if clock.is_over() or (is_enough and is_enough(map(self._verdict, self._bounds))):
                    break
                cell = max(targets, key=lambda cell: abs(2 * targets[cell] - 1))
                (low, high), target = self._bounds[cell], targets[cell]
                answer = ask_four(self._search, *self._marks, cell, target)
                while answer == OPEN and not clock.is_over():
                    answer = search_four_on(self._search, _NODES_A_CALL)
                    show(clock.seconds())
                if answer != OPEN:
                    self._bounds[cell] = (target, high) if answer else (low, target - 1)
        return {cell: self._verdict(like) for cell, like in self._like.items()}

    def _verdict(self, cell: int) -> Verdict:
        (low, high), places = self._bounds[cell], len(self._position.open_cells)
        if low > 0:
            return Verdict("win", 2 * ((places + 1) // 2 - low) + 1 if low == high else None)
        if high < 0:
            return Verdict("loss", 2 * (places // 2 + low) + 2 if low == high else None)
        return Verdict("draw", places) if low == high else Verdict(None, None)


def _next_target(low: int, high: int) -> int:
    """It halves the bounds, but keeps far from 0 while it can: a question about a sooner end takes a smaller search."""
    middle = (low + high) // 2
    if middle <= 0:
        return min(middle, -(-low // 2)) + 1 if low < 0 else 1
    return max(middle, high // 2) + 1
