"""A block of positions in planes, all at the same ply, and the room to work on it."""

from typing import NamedTuple

from ttt_fast.kernels.board import Board, span
from ttt_fast.kernels.jit import inline, routine
from ttt_fast.kernels.keys import HALF, key_width
from ttt_fast.kernels.planes import clear, new_planes, no_games, transpose
from ttt_fast.kernels.pointers import Pointer, struct
from ttt_fast.rules.parser import MAX_CHANCES, MAX_DEPTH

MAX_DIGITS = 9  # of a cell's number, or of a count of cells
LEVELS = MAX_DEPTH + 3  # a named strategy nests further than the text shows


@struct
class Block(NamedTuple):
    marks: Pointer  # [side, cell]
    open: Pointer  # [cell]
    almost: Pointer  # [side, line]: the line lacks at most one mark
    threats: Pointer  # [side, cell]: the cell is on such a line, so a mark there would complete it
    offers: Pointer  # [level, cell]
    waiting: Pointer  # [level]
    coins: Pointer  # [chance]
    stream: Pointer  # the random state
    digits: Pointer  # scratch: a few numbers
    by_cell: Pointer  # scratch: [MAX_DIGITS, cell]
    by_line: Pointer  # scratch
    by_pair: Pointer  # scratch: [2, pair]
    squares: Pointer  # scratch: [key word, 64], and one square more


def new_block(board: Board) -> Block:
    cells, lines = board.cells, board.line_count
    sizes = [2 * cells, cells, 2 * lines, 2 * cells, LEVELS * cells, LEVELS, MAX_CHANCES, 1, 3 * MAX_DIGITS]
    sizes += [MAX_DIGITS * cells, lines, 2 * board.pairs.total, 64 * (key_width(board.places) + 1)]
    return Block(*map(new_planes, sizes))


@routine
def set_start(board: Board, block: Block) -> None:
    clear(block.marks, 2 * board.cells)
    for side in range(2):
        for i in span(board.start_marks, side):
            block.marks[side * board.cells + board.start_marks.items[i]] = ~no_games()


@inline
def find_open(board: Board, block: Block) -> None:
    for cell in range(board.cells):
        block.open[cell] = ~(block.marks[cell] | block.marks[board.cells + cell])


@routine
def find_threats(board: Board, marks: Pointer, almost: Pointer, threats: Pointer) -> None:
    for line in range(board.line_count):
        cells = board.lines + line * board.k
        a, b = marks[cells[0]], marks[cells[1]]
        lacks_none, lacks_one = a & b, a | b
        for i in range(2, board.k):
            mark = marks[cells[i]]
            lacks_none, lacks_one = lacks_none & mark, lacks_none | lacks_one & mark
        almost[line] = lacks_one
    for cell in range(board.cells):
        threatened = no_games()
        for i in span(board.lines_through, cell):
            threatened |= almost[board.lines_through.items[i]]
        threats[cell] = threatened


@inline
def update_threats(board: Board, block: Block, side: int) -> None:
    at_side = side * board.cells
    find_threats(board, block.marks + at_side, block.almost + side * board.line_count, block.threats + at_side)


@routine
def to_words(board: Board, low: Pointer, high: Pointer, first_place: int, square: Pointer) -> None:
    """Makes `square` a word for each game, of two sets of cells at 32 places: one word of a key."""
    clear(square, 64)
    for i in range(min(HALF, board.places - first_place)):
        cell = board.cell_at[first_place + i]
        square[i], square[HALF + i] = low[cell], high[cell]
    transpose(square)
