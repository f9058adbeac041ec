"""Scores each cell by a weighted sum over its free lines. A line is *free* for a side if it has no opponent's mark."""

from ttt_fast.kernels.base.jit import routine
from ttt_fast.kernels.base.pointers import Pointer, integers, zero_items
from ttt_fast.kernels.board.board import DIRECTIONS, Board, marks_in
from ttt_fast.rules.vocabulary import potential_weights


def potentials(k: int) -> Pointer:
    """The weights of the rule `potential`, as `sum_lines` takes them."""
    return integers([[0, *by_marks[::-1]] for by_marks in potential_weights(k)])


@routine
def sum_lines(board: Board, side: int, weights: Pointer, reach: int, their_reach: int, scores: Pointer) -> int:
    """Sets `scores`, and returns the total weight of the side's own free lines.

    `weights` is [the side's and the opponent's, marks that the line lacks, from 0 to k], and each row begins with 0.
    Only the lines that lack no more than their side's reach are counted. `scores` has room for 5 items a cell, and k.
    """
    own_weights, their_weights, k = weights, weights + board.k + 1, board.k
    before = scores + board.cells  # [slot]: the total weight of the slots before it
    total = own_total = 0
    zero_items(scores, board.cells + k)
    for slot in range(k - 1, DIRECTIONS * board.cells + k - 1):
        own, theirs = k - marks_in(board, side, slot), k - marks_in(board, 1 - side, slot)
        weight = own_weights[own * ((theirs == k) & (own <= reach))]
        own_total += weight
        total += weight + their_weights[theirs * ((own == k) & (theirs <= their_reach))]
        before[slot + 1] = total
        scores[board.line_cells[slot]] += total - before[slot + 1 - k]  # this cell is in the last k slots
    return own_total
