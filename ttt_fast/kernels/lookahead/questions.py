"""The proof search as Python calls it: a little at a time, about one position and its moves."""

from ttt_fast.kernels.base.jit import kernel
from ttt_fast.kernels.base.pointers import Pointer, zero_items
from ttt_fast.kernels.board.board import go_back_to_start, mover_at, set_up
from ttt_fast.kernels.lookahead.line_sums import sum_lines
from ttt_fast.kernels.lookahead.proof import Search, advance, begin, push

AS_IT_STANDS, PASS = -1, -2  # in place of a cell


@kernel
def prepare(search: Search, ply: int, weights: Pointer) -> None:
    """Sets up a new search's board, and leaves the sum of each cell's lines at the start of `search.promise`."""
    board = search.board
    set_up(board, ply)
    sum_lines(board, mover_at(board, ply), weights, board.k, board.k, search.promise)


@kernel
def ask(search: Search, ply: int, cell: int, attacker: int, moves: int, order: int) -> None:
    """Whether the attacker wins in `moves` more after the mover plays `cell`, which must not end the game."""
    go_back_to_start(search.board)
    zero_items(search.position_hash, 2)
    if cell >= 0:
        push(search, cell, ply)
    begin(search, ply + (cell != AS_IT_STANDS), attacker, moves, order)


@kernel
def search_on(search: Search, nodes: int) -> int:
    return advance(search, nodes)
