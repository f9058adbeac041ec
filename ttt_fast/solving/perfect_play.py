"""Perfect play on one position, by whichever search suits its size."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from ttt_fast.game import SIDES, Position

MAX_NEGAMAX_PLACES = 9


class Verdict(NamedTuple):
    """A move's worth to its mover. Either part is None if it is not settled."""

    value: str | None
    plies: int | None


Enough = Callable[[Iterable[Verdict]], bool]  # whether a search may stop, with these verdicts so far


def negamax(position: Position) -> dict[int, Verdict]:
    """In plain Python, for standard games so small that importing numba would take longer than the search."""
    places = len(position.open_cells)
    sides = position.open_lines(position.mover), position.open_lines(1 - position.mover)
    everywhere, horizon = (1 << places) - 1, places + 1

    @cache
    def finishing(side: int, marks: int) -> int:
        return sum({lacks for line in sides[side] if (lacks := line & ~marks).bit_count() == 1})

    @cache
    def score(mine: int, theirs: int) -> int:
        """For the side to move: above 0 if it wins and below 0 if it loses, and further from 0 the sooner that is."""
        depth, left = (mine | theirs).bit_count(), everywhere & ~(mine | theirs)
        if finishing(depth % 2, mine) & left:
            return horizon - depth - 1
        left = finishing(1 - depth % 2, theirs) & left or left
        return max([-score(theirs, mine | (1 << place)) for place in range(places) if (left >> place) & 1], default=0)

    def verdict(move: int) -> Verdict:
        found = horizon - 1 if finishing(0, 0) & move else -score(0, move)
        return Verdict("win" if found > 0 else "loss", horizon - abs(found)) if found else Verdict("draw", places)

    return {cell: verdict(1 << place) for place, cell in enumerate(position.open_cells)}


def perfect_play(position: Position, seconds: float, is_enough: Enough | None = None) -> dict[int, Verdict]:
    """Where some moves are left unsettled, the most promising comes first."""
    game = position.game
    if game.marks_never_harm and len(position.open_cells) <= MAX_NEGAMAX_PLACES:
        return negamax(position)
    from ttt_fast.solving.connect_four import FourSolver
    from ttt_fast.solving.deepening import Solver, VariantSolver

    solver = Solver if game.marks_never_harm else FourSolver if game.is_connect_four else VariantSolver
    return solver(position).solve(seconds, is_enough)


def winner(position: Position, seconds: float) -> str | None:
    """One of OUTCOMES, or None if it is not proved in time."""

    def settled(verdicts: Iterable[Verdict]) -> str | None:
        values = {verdict.value for verdict in verdicts}
        if "win" in values:
            return position.turn
        return None if None in values else "draw" if "draw" in values else SIDES[1 - position.mover]

    return settled(perfect_play(position, seconds, lambda verdicts: bool(settled(verdicts))).values())
