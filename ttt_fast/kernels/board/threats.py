"""What a board's logs say about the next two moves."""

from ttt_fast.game import NO_MOVE
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, zero_items
from ttt_fast.kernels.board.board import CELL, OTHER_CELL, PAIRS, THREATS, Board, entry_at, is_live
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell


@inline
def winning_cell(board: Board, side: int) -> tuple[int, bool]:
    """A cell that would complete a line for `side`, or else NO_MOVE; and whether there are others."""
    found, are_several = NO_MOVE, False
    for index in range(board.log_ends[THREATS + side]):
        entry = entry_at(board, THREATS + side, index)
        if is_live(board, entry) and entry[CELL] != found:
            found, are_several = entry[CELL], found != NO_MOVE
    return found, are_several


@inline
def find_threats_and_forks(board: Board, side: int, partners: Pointer, out: Pointer, forks: Pointer) -> None:
    """Sets `out` to the cells that make a threat, and `forks` to those that make two with different winning cells."""
    zero_items(out, board.words)
    zero_items(forks, board.words)
    for index in range(board.log_ends[PAIRS + side]):
        entry = entry_at(board, PAIRS + side, index)
        if is_live(board, entry):
            for cell, partner in ((entry[CELL], entry[OTHER_CELL]), (entry[OTHER_CELL], entry[CELL])):
                add_cell(forks, cell, has_cell(out, cell) & (partners[cell] != partner))
                add_cell(out, cell, 1)
                partners[cell] = partner
