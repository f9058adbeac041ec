"""Settles the positions of one game, from the last to the first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ttt_fast.game import Cells, Position
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.perfect_play import solver_for
from ttt_fast.solving.verdicts import OPPOSITE, WORTH, Enough, Solver, Verdict, Verdicts, value_of, wins_in_one

if TYPE_CHECKING:
    from ttt_fast.solving.searches import SearchTables

_FIRST_LOOK = 0.1  # of the time, shared by all the positions
_NO_TIME = 1e-9  # seconds. A solver knows the wins in one before it searches.
_NEXT_TO_A_PROOF = 1 / 3  # of the time that is left, for a position whose successor is settled


class SettledGame:
    """Position i is the one before move i. Its value is for its mover, and is None until it is proved."""

    def __init__(self, start: Position, moves: Cells, tables: "Callable[[], SearchTables]") -> None:
        self.moves, self.positions, self._tables = moves, [start], tables
        for cell in moves:
            self.positions.append(self.positions[-1].play(cell))
        last = self.positions[-1]
        ending = {None: None, "draw": "draw", last.turn: "win"}.get(last.result, "loss")
        self._values: list[str | None] = [*[None] * len(moves), ending]
        self._solvers: dict[int, Solver] = {}
        self._verdicts: dict[int, Verdicts] = {}

    def before(self, index: int) -> str | None:
        """The position's value, by its own search or by that of the position before it."""
        earlier = self._verdicts[index - 1][self.moves[index - 1]].value if index - 1 in self._verdicts else None
        return self._values[index] or (OPPOSITE[earlier] if earlier != "draw" else None)

    def after(self, index: int) -> str | None:
        """The value of that move for its player."""
        return "loss" if self.before(index) == "loss" else OPPOSITE[self.before(index + 1)]

    def is_blunder(self, index: int) -> bool | None:
        """Whether that move made its player's value worse, or None if that is not proved either way."""
        before, after = self.before(index), self.after(index)
        if before and after:
            return WORTH[after] < WORTH[before]
        return False if after == "win" else None

    def settle(self, seconds: float) -> None:
        """A quick look at each position, and then a longer one at those that are left."""
        count = len(self.positions)
        with Stopwatch(seconds) as clock, progress.timed_task("Reviewing", seconds) as show, progress.hidden():
            for is_first_look in (True, False):
                for index in reversed(range(count)):
                    left = seconds - clock.seconds()
                    share = _FIRST_LOOK * seconds / count if is_first_look else left / (index + 1)
                    if index < len(self.moves) and self.after(index) and not is_first_look:
                        share = max(share, _NEXT_TO_A_PROOF * left)
                    self._settle_position(index, min(share, left))
                    show(clock.seconds())

    def explain(self, index: int, seconds: float) -> tuple[Cells, Cells]:
        """Of a blunder: the moves that are proved to keep the value, best first; and a game that shows the difference.

        That is the win which was missed, or else the loss which follows.
        """
        value, verdicts = self.before(index), self._search(index, seconds)
        better = tuple(cell for cell in _ranked(verdicts) if verdicts[cell].value == value)
        if not better:  # only the position before has the proof
            line = self._continuation(index - 1, self.moves[index - 1])[1:]
            return line[:1], line
        return better, self._continuation(index, better[0] if value == "win" else self.moves[index])

    def _search(self, index: int, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        if index not in self._solvers:
            self._solvers[index] = solver_for(self.positions[index], self._tables)
        self._verdicts[index] = self._solvers[index].solve(seconds, is_enough)
        return self._verdicts[index]

    def _settle_position(self, index: int, seconds: float) -> None:
        if self._values[index]:
            return
        if index < len(self.moves) and self._values[index + 1] == "loss":
            self._values[index] = "win"
        elif seconds > 0 or wins_in_one(self.positions[index]):
            verdicts = self._search(index, max(seconds, _NO_TIME), partial(self._value, index))
            self._values[index] = self._value(index, verdicts)

    def _value(self, index: int, verdicts: Verdicts) -> str | None:
        return value_of(self._with_move_played(index, verdicts))

    def _with_move_played(self, index: int, verdicts: Verdicts) -> Verdicts:
        """The next position may have settled that move where this one's search has not."""
        if index == len(self.moves) or verdicts[self.moves[index]].value:
            return verdicts
        return {**verdicts, self.moves[index]: Verdict(OPPOSITE[self._values[index + 1]], None)}

    def _continuation(self, index: int, cell: int) -> Cells:
        if index in self._verdicts and self._verdicts[index][cell].value:
            return self._solvers[index].continuation(cell)
        following = index + 1  # only the move that was played can be settled without a proof of its own
        if self.positions[following].result:
            return (cell,)
        if following not in self._verdicts:
            return (cell, *self._continuation(following, self.moves[following]))
        best = _ranked(self._with_move_played(following, self._verdicts[following]))[0]
        return (cell, *self._continuation(following, best))


def _ranked(verdicts: Verdicts) -> Sequence[int]:
    return sorted(verdicts, key=lambda cell: (verdicts[cell].standing, cell))
