"""Perfect play on one position, by whichever search suits its size."""

from collections.abc import Iterable

from ttt_fast.game.position import SIDES, Position
from ttt_fast.solving.negamax import MAX_NEGAMAX_PLACES, Enough, Verdict, negamax


def perfect_play(position: Position, seconds: float, is_enough: Enough | None = None) -> dict[int, Verdict]:
    """Where some moves are left unsettled, the most promising comes first."""
    if len(position.open_cells) <= MAX_NEGAMAX_PLACES:
        return negamax(position)
    from ttt_fast.solving.deepening import Solver

    return Solver(position).solve(seconds, is_enough)


def winner(position: Position, seconds: float) -> str | None:
    """One of OUTCOMES, or None if it is not proved in time."""

    def settled(verdicts: Iterable[Verdict]) -> str | None:
        values = {verdict.value for verdict in verdicts}
        if "win" in values:
            return SIDES[position.mover]
        return None if None in values else "draw" if "draw" in values else SIDES[1 - position.mover]

    return settled(perfect_play(position, seconds, lambda verdicts: bool(settled(verdicts))).values())
