"""Perfect play on one position, by whichever search suits its size. It imports numba only when it must."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ttt_fast.game import Cells, Position, mask_of

if TYPE_CHECKING:
    from ttt_fast.solving.tables import Tables

MAX_NEGAMAX_PLACES = 9
WORTH = {"win": 1, "draw": 0, "loss": -1}
OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win", None: None}


class Verdict(NamedTuple):
    """A move's worth to its mover. Either part is None if it is not settled."""

    value: str | None
    plies: int | None

    @property
    def standing(self) -> tuple[int, float]:
        """Quick wins, slow wins, draws, unsettled moves, slow losses, quick losses. An unknown distance is longest."""
        plies = self.plies or float("inf")
        return {"win": (0, plies), "draw": (1, 0), None: (2, 0), "loss": (3, -plies)}[self.value]


Verdicts = Mapping[int, Verdict]  # for each legal move
Enough = Callable[[Verdicts], object]  # whether a search may stop, with these verdicts so far


class Solver(Protocol):
    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        """Of the moves that are left unsettled, the most promising comes first. Another call goes on from here."""

    def continuation(self, cell: int) -> Cells:
        """A game that shows the win or loss which `solve` has proved: that move, and the rest to the end."""


def solver_for(position: Position, tables: "Callable[[], Tables] | None" = None) -> Solver:
    """Solvers that get the same `tables` use each other's proofs."""
    if position.game.marks_never_harm and len(position.open_cells) <= MAX_NEGAMAX_PLACES:
        return Negamax(position)
    from ttt_fast.solving.connect_four import FourSolver
    from ttt_fast.solving.deepening import DeepeningSolver

    return (FourSolver if position.game.is_connect_four else DeepeningSolver)(
        position, (tables or tables_from(position))()
    )


def tables_from(start: Position) -> "Callable[[], Tables]":
    """For `start` and the positions that follow it. They are made when a search first needs them."""

    @cache
    def tables() -> "Tables":
        from ttt_fast.solving.tables import Tables

        return Tables(start)

    return tables


def wins_in_one(position: Position) -> Cells:
    """The moves that win at once. No search is needed for those, so no clock can hide them."""
    if position.game.line_worth < 0:
        return ()
    lacking = {line & ~position.marks[position.mover] for line in position.game.line_masks}
    return tuple(cell for cell in position.legal_moves if 1 << cell in lacking)


def value_of(verdicts: Verdicts) -> str | None:
    """The position's value for its mover, or None if that is not settled."""
    values = {verdict.value for verdict in verdicts.values()}
    return next(value for value in ("win", None, "draw", "loss") if value in values)


class Negamax:
    """In plain Python, for standard games so small that importing numba would take longer than the search."""

    def __init__(self, position: Position) -> None:
        self._cells = position.open_cells
        places = len(self._cells)
        sides = position.open_lines(position.mover), position.open_lines(1 - position.mover)
        everywhere, horizon = (1 << places) - 1, places + 1

        @cache
        def finishing(side: int, marks: int) -> int:
            return sum({lacks for line in sides[side] if (lacks := line & ~marks).bit_count() == 1})

        @cache
        def best(mine: int, theirs: int) -> tuple[int, int]:
            """The mover's score, and a place that gets it. A win is above 0, and further from 0 the sooner it comes."""
            depth, left = (mine | theirs).bit_count(), everywhere & ~(mine | theirs)
            if wins := finishing(depth % 2, mine) & left:
                return horizon - depth - 1, wins.bit_length() - 1
            left = finishing(1 - depth % 2, theirs) & left or left
            scores = [(-best(theirs, mine | (1 << place))[0], place) for place in range(places) if (left >> place) & 1]
            return max(scores, default=(0, 0))

        def verdict(move: int) -> Verdict:
            found = horizon - 1 if finishing(0, 0) & move else -best(0, move)[0]
            return Verdict("win" if found > 0 else "loss", horizon - abs(found)) if found else Verdict("draw", places)

        self._best = best
        self._verdicts = {cell: verdict(1 << place) for place, cell in enumerate(self._cells)}

    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        return self._verdicts

    def continuation(self, cell: int) -> Cells:
        places = [self._cells.index(cell)]
        while len(places) != self._verdicts[cell].plies:
            places.append(self._best(mask_of(places[-2::-2]), mask_of(places[::-2]))[1])
        return tuple(self._cells[place] for place in places)
