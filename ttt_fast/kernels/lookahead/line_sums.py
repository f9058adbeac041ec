"""Scores each cell by a weighted sum over its free lines. A line is *free* for a side if it has no opponent's mark."""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, integers, zero_items
from ttt_fast.kernels.base.words import WORD_BITS, lowest_bit
from ttt_fast.kernels.board.board import DIRECTIONS, Board, marks_in
from ttt_fast.kernels.board.cell_sets import add_cell, cells_reaching, cells_scoring, has_cell
from ttt_fast.rules.score import potential_weights


def potentials(k: int) -> Pointer:
    """The weights of the rule `potential`, as `sum_lines` takes them."""
    weights = potential_weights(k)
    return integers([weights.mine, weights.theirs])


@inline
def lines_in_reach(board: Board, side: int, reach: int, first_slot: int) -> int:
    """A bit for each of 64 slots that is a free line of the side's, and lacks no more than `reach` marks."""
    own, other = (board.counts + side * board.slots, board.counts + (1 - side) * board.slots)
    near = cells_reaching(own + first_slot, board.no_marks + max(board.k - reach, 0))
    return near & cells_scoring(other + first_slot, board.no_marks)


@routine
def sum_lines(board: Board, side: int, weights: Pointer, reach: int, their_reach: int, scores: Pointer) -> int:
    """Sets `scores`, and returns the total weight of the side's own free lines.

    `weights` is [the side's and the opponent's, marks in the line]. Only the lines that lack no more marks than their
    side's reach are counted.
    """
    own_total = 0
    zero_items(scores, board.cells)
    for first_slot in range(0, DIRECTIONS * board.cells, WORD_BITS):
        own = lines_in_reach(board, side, reach, first_slot)
        theirs = lines_in_reach(board, 1 - side, their_reach, first_slot)
        left = own | theirs
        while left:
            bit = lowest_bit(left)
            left &= left - 1
            line = first_slot + bit
            weight = weights[marks_in(board, side, line)] * ((own >> bit) & 1)
            own_total += weight
            weight += weights[board.k + marks_in(board, 1 - side, line)] * ((theirs >> bit) & 1)
            for i in range(board.k):
                scores[board.line_cells[line + i]] += weight
    return own_total


@routine
def add_cells_in_reach(board: Board, side: int, reach: int, cells: Pointer) -> None:
    """Adds the open cells of the side's free lines that lack no more than `reach` marks. No taken cell stays."""
    for first_slot in range(0, DIRECTIONS * board.cells, WORD_BITS):
        left = lines_in_reach(board, side, reach, first_slot)
        while left:
            line = first_slot + lowest_bit(left)
            left &= left - 1
            for i in range(board.k):
                add_cell(cells, board.line_cells[line + i], 1)
    for word in range(board.words):
        cells[word] &= board.open[word]


@routine
def find_quiet_attacks(board: Board, side: int, paired: Pointer, pairs_made: Pointer, out: Pointer) -> bool:
    """Sets `out` to the moves that make no threat, and might yet win in three. Returns whether there are any.

    The side has no fork, and `paired` has the cells of its pairs. Whichever cell the opponent takes next, a fork must
    be left. That needs four pairs, each of which is new or shares a cell with a new one: with three or fewer, one cell
    breaks every fork. `pairs_made` is scratch.
    """
    zero_items(pairs_made, board.cells)
    zero_items(out, board.words)
    for first_slot in range(0, DIRECTIONS * board.cells, WORD_BITS):
        left = lines_in_reach(board, side, 3, first_slot)
        while left:
            cells = board.line_cells + (first_slot + lowest_bit(left))
            left &= left - 1
            pairs = 1
            for i in range(board.k):
                pairs += has_cell(paired, cells[i])
            for i in range(board.k):
                pairs_made[cells[i]] += pairs
                add_cell(out, cells[i], int(pairs_made[cells[i]] >= 4))
    found = 0
    for word in range(board.words):
        out[word] &= board.open[word] & ~paired[word]
        found |= out[word]
    return found != 0
