"""Two arguments that let the search in proof.py skip a move or a whole position.

One cell *dominates* another if it lies in every free line, of either side, that the other lies in. It is then at least
as good a move. Whoever plays it can go on as if the two cells had changed places: each line of theirs is complete no
later than it would have been, and none of the opponent's is complete sooner.

A *pairing* (Hales and Jewett) is pairs of open cells, with no cell in two, and a pair in each free line of one side.
That side can then never win, since its opponent answers each mark with the other cell of the pair. A set of cells is
one word here, so pairings serve boards of up to 64 cells.
"""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import WORD_BITS, count_bits, lowest_bit
from ttt_fast.kernels.board.board import DIRECTIONS, Board, marks_in
from ttt_fast.kernels.board.cell_sets import has_cell
from ttt_fast.kernels.lookahead.line_sums import lines_in_reach

PAIRING_WORDS = 4 * WORD_BITS  # of scratch memory


@inline
def _group_lines(board: Board, side: int, choices: Pointer) -> int:
    """Lines in a row that share two open cells need only one pair. Lists each such group's shared cells.

    Returns the number of groups, or -1 if there are too many.
    """
    count = wanted = 0
    for first_slot in range(0, DIRECTIONS * board.cells, WORD_BITS):
        left = lines_in_reach(board, side, board.k, first_slot)
        while left:
            line, cells = first_slot + lowest_bit(left), 0
            left &= left - 1
            for i in range(board.k):
                cells |= 1 << board.line_cells[line + i]
            cells &= board.open[0]
            wanted |= cells
            if count and count_bits(choices[count - 1] & cells) >= 2:
                choices[count - 1] &= cells
            elif count == WORD_BITS // 2:
                return -1
            else:
                choices[count] = cells
                count += 1
    return count if 2 * count <= count_bits(wanted) else -1


@inline
def _claim_cell(group: int, choices: Pointer, taken: int, scratch: Pointer) -> int:
    """Gives the group one more cell, by a chain of groups that each give one up and take another (an augmenting path).

    Returns the cell that is newly taken, or -1.
    """
    holder, before, queue = scratch, scratch + WORD_BITS, scratch + 2 * WORD_BITS
    seen, given_up, asking, head, tail = 0, -1, group, 0, 0
    while not choices[asking] & ~taken:
        left = choices[asking] & ~seen
        seen |= left
        while left:
            queue[tail] = lowest_bit(left)
            before[queue[tail]] = given_up
            left &= left - 1
            tail += 1
        if head == tail:
            return -1
        given_up = queue[head]
        asking = holder[given_up]
        head += 1
    cell = newly_taken = lowest_bit(choices[asking] & ~taken)
    while given_up >= 0:
        holder[cell] = holder[given_up]
        cell, given_up = given_up, before[given_up]
    holder[cell] = group
    return newly_taken


@routine
def has_pairing(board: Board, side: int, scratch: Pointer) -> bool:
    """It may miss one, since it groups the lines in only one way."""
    groups, taken = _group_lines(board, side, scratch), 0
    for claim in range(2 * groups):
        cell = _claim_cell(claim // 2, scratch, taken, scratch + WORD_BITS)
        if cell < 0:
            return False
        taken |= 1 << cell
    return groups >= 0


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
