"""The rules that look two marks ahead: threat, fork and block-fork. Each fills a plane for each cell.

A side *pairs* two open cells when they are all that one of its lines lacks. A mark on either is a threat, which the
other completes; and a cell with two partners is a fork.
"""

from ttt_fast.kernels.block import Block
from ttt_fast.kernels.board import Board, span
from ttt_fast.kernels.jit import inline, routine
from ttt_fast.kernels.planes import no_games
from ttt_fast.kernels.pointers import Pointer


@routine
def _find_pairs(board: Board, block: Block, side: int, paired: Pointer) -> None:
    marks, pairs = block.marks + side * board.cells, board.pairs
    for line in range(board.line_count):
        lacks_none = lacks_one = lacks_two = ~no_games()
        for i in range(board.k):
            mark = marks[board.lines[line * board.k + i]]
            lacks_none, lacks_one, lacks_two = (
                lacks_none & mark,
                lacks_none | lacks_one & mark,
                lacks_one | lacks_two & mark,
            )
        block.by_line[line] = lacks_two
    for pair in range(pairs.total):
        shared = no_games()
        for i in span(pairs.lines, pair):
            shared |= block.by_line[pairs.lines.items[i]]
        paired[pair] = shared & block.open[pairs.cells[2 * pair]] & block.open[pairs.cells[2 * pair + 1]]


@routine
def count_partners(board: Board, block: Block, side: int, out: Pointer) -> None:
    """out[n, cell]: the cell has more than n partners, for n = 0 (a threat), 1 (a fork) and 2."""
    paired, at_cell = block.by_pair + side * board.pairs.total, board.pairs.at_cell
    _find_pairs(board, block, side, paired)
    for cell in range(board.cells):
        one = two = three = no_games()
        for i in span(at_cell, cell):
            partner = paired[at_cell.items[i]]
            one, two, three = one | partner, two | one & partner, three | two & partner
        out[cell], out[board.cells + cell], out[2 * board.cells + cell] = one, two, three


@inline
def _partner(board: Board, pair: int, cell: int) -> int:
    return board.pairs.cells[2 * pair] + board.pairs.cells[2 * pair + 1] - cell


@routine
def find_fork_blocks(board: Board, block: Block, mover: int, out: Pointer) -> None:
    """Uses the planes after `out` as scratch."""
    pairs, theirs = board.pairs, out + board.cells
    my_pairs, their_pairs = block.by_pair + mover * pairs.total, block.by_pair + (1 - mover) * pairs.total
    count_partners(board, block, 1 - mover, theirs)
    _find_pairs(board, block, mover, my_pairs)
    forks, wide_forks = theirs + board.cells, theirs + 2 * board.cells
    needed = no_games()
    for cell in range(board.cells):
        needed |= forks[cell]
    for cell in range(board.cells):
        threat = forces_fork = leaves_fork = no_games()
        for i in span(pairs.at_cell, cell):
            pair = pairs.at_cell.items[i]
            other = _partner(board, pair, cell)
            # A mark here takes one partner from the other cell, if they were paired.
            still_fork = wide_forks[other] | forks[other] & ~their_pairs[pair]
            threat |= my_pairs[pair]
            forces_fork |= my_pairs[pair] & still_fork
            leaves_fork |= still_fork
        for i in span(pairs.strangers, cell):
            leaves_fork |= forks[pairs.strangers.items[i]]
        out[cell] = needed & ~forces_fork & (threat | ~leaves_fork)
