"""Perfect play on one position, by whichever search suits its size. It imports numba only when it must."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from ttt_fast.game import Cells, Position, mask_of
from ttt_fast.solving.verdicts import Enough, Solver, Verdict, Verdicts

if TYPE_CHECKING:
    from ttt_fast.solving.searches import SearchTables


MAX_NEGAMAX_PLACES = 9


def solver_for(position: Position, tables: "Callable[[], SearchTables] | None" = None) -> Solver:
    """Solvers that get the same `tables` use each other's proofs."""
    if position.game.marks_never_harm and len(position.open_cells) <= MAX_NEGAMAX_PLACES:
        return Negamax(position)
    from ttt_fast.solving.connect_four import FourSolver
    from ttt_fast.solving.deepening import DeepeningSolver

    return (FourSolver if position.game.is_connect_four else DeepeningSolver)(
        position, (tables or tables_from(position))()
    )


def tables_from(start: Position) -> "Callable[[], SearchTables]":
    """For `start` and the positions that follow it. They are made when a search first needs them."""

    @cache
    def tables() -> "SearchTables":
        from ttt_fast.solving.searches import SearchTables

        return SearchTables(start)

    return tables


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
