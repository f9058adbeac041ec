"""Reads a board's logs of threats and pairs. Nothing is kept between calls, so moves may be taken back."""

from ttt_fast.game.position import NO_MOVE
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, copy_items, load_word, store_word, zero_items
from ttt_fast.kernels.board.board import CELL, OTHER_CELL, PAIRS, THREATS, Board, entry_at, is_live
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell

SEVERAL = -2


@inline
def copy_position(source: Board, target: Board) -> None:
    """The dead entries of the logs are left out. Both boards must log pairs."""
    copy_items(source.state, target.state, source.state_bytes)
    for log in range(PAIRS + 2):
        live = 0
        for index in range(source.log_ends[log]):
            entry = entry_at(source, log, index)
            store_word(entry_at(target, log, live), load_word(entry))
            live += is_live(source, entry)
        target.log_ends[log] = live


@inline
def winning_cell(board: Board, side: int) -> int:
    """The one cell that would complete a line for `side`, or else NO_MOVE or SEVERAL."""
    found = NO_MOVE
    for index in range(board.log_ends[THREATS + side]):
        entry = entry_at(board, THREATS + side, index)
        if is_live(board, entry) and entry[CELL] != found:
            found = entry[CELL] if found == NO_MOVE else SEVERAL
    return found


@inline
def find_threat_moves(board: Board, side: int, partners: Pointer, out: Pointer, forks: Pointer) -> None:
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
