"""One cell *dominates* another if it lies in every free line, of either side, that the other lies in.

It is then at least as good a move. Whoever plays it can go on as if the two cells had changed places: each line of
theirs is complete no later than it would have been, and none of the opponent's is complete sooner.
"""

from ttt_fast.kernels.base.jit import routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.board.board import DIRECTIONS, Board, marks_in
from ttt_fast.kernels.board.cell_sets import has_cell


@routine
def is_dominated(board: Board, cell: int, untried: Pointer) -> bool:
    """By an open cell that is not among the untried. Lines in two directions share no second cell."""
    lowest, highest = 0, -1  # slots
    for direction in range(DIRECTIONS):
        first, is_crossed = board.first_slots[DIRECTIONS * cell + direction], highest >= 0
        for slot in range(first, first + board.k):
            if marks_in(board, 0, slot) == 0 or marks_in(board, 1, slot) == 0:
                if is_crossed:
                    return False
                lowest, highest = lowest if highest >= 0 else slot, slot
    for at in range(highest, lowest + board.k if highest >= 0 else highest):
        other = board.line_cells[at]
        if other != cell and has_cell(board.open, other) and not has_cell(untried, other):
            return True
    return False
