"""Perfect play on one position, by whichever search suits its size."""

from ttt_fast.errors import TooLargeError
from ttt_fast.game.position import Position
from ttt_fast.solving import negamax

MAX_SEARCHED_PLACES = 64  # open cells: a bitboard is one word


def perfect_play(position: Position, seconds: float) -> dict[int, negamax.Verdict]:
    if len(position.open_cells) <= negamax.MAX_NEGAMAX_PLACES:
        return negamax.negamax(position)
    if len(position.open_cells) > MAX_SEARCHED_PLACES:
        raise TooLargeError(
            f"perfect play searches at most {MAX_SEARCHED_PLACES} open cells, and this {position.game.size} board has "
            f"{len(position.open_cells)}. Use `ttt simulate --from BOARD --by opening` to rank its moves by sampling."
        )
    from ttt_fast.solving.deepening import Solver

    return Solver(position).solve(seconds)
