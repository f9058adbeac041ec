"""Perfect play on one position, by whichever search suits its size."""

from ttt_fast.game.position import Position
from ttt_fast.solving import negamax


def perfect_play(position: Position, seconds: float) -> dict[int, negamax.Verdict]:
    """Where some moves are left unsettled, the most promising comes first."""
    if len(position.open_cells) <= negamax.MAX_NEGAMAX_PLACES:
        return negamax.negamax(position)
    from ttt_fast.solving.deepening import Solver

    return Solver(position).solve(seconds)
