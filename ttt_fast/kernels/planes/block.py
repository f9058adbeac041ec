"""A block: 1,024 positions at the same ply, as planes, with the scratch memory to work on them."""

from typing import NamedTuple

from ttt_fast.game.game import MAX_SIDE
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import HALF, key_width
from ttt_fast.kernels.base.lists import span
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.planes.geometry import Geometry
from ttt_fast.kernels.planes.plane import clear, new_planes, no_games, transpose
from ttt_fast.rules.parser import MAX_CHANCES
from ttt_fast.rules.program import LEVELS

MAX_DIGITS = (MAX_SIDE**2).bit_length()  # of a cell's number, or of a count of cells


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
    won: Pointer  # [side]
    opening: Pointer  # [cell]: the games whose first move it was
    key: Pointer  # [64]: the bits of each game's key, if the games are being packed
    was_open: Pointer  # [cell]: `open` before the move that is being recorded
    digits: Pointer  # scratch: a few numbers
    by_cell: Pointer  # scratch: [MAX_DIGITS, cell]
    by_line: Pointer  # scratch
    by_pair: Pointer  # scratch: [2, pair]
    squares: Pointer  # scratch: [key word, 64], and one square more


def new_block(geometry: Geometry) -> Block:
    cells, lines = geometry.cells, geometry.line_count
    planes = new_planes(
        marks=2 * cells,
        open=cells,
        almost=2 * lines,
        threats=2 * cells,
        offers=LEVELS * cells,
        waiting=LEVELS,
        coins=MAX_CHANCES,
        stream=1,
        won=2,
        opening=cells,
        key=64,
        was_open=cells,
        digits=3 * MAX_DIGITS,
        by_cell=MAX_DIGITS * cells,
        by_line=lines,
        by_pair=2 * geometry.pairs.total,
        squares=64 * (key_width(geometry.places) + 1),
    )
    return Block(**planes)


@routine
def set_start(geometry: Geometry, block: Block) -> None:
    clear(block.marks, 2 * geometry.cells)
    for side in range(2):
        for i in span(geometry.start_marks, side):
            block.marks[side * geometry.cells + geometry.start_marks.items[i]] = ~no_games()


@inline
def find_open(geometry: Geometry, block: Block) -> None:
    for cell in range(geometry.cells):
        block.open[cell] = ~(block.marks[cell] | block.marks[geometry.cells + cell])


@inline
def _find_almost(geometry: Geometry, marks: Pointer, almost: Pointer) -> None:
    """Sets almost[line] in the games where `marks` cover all of the line's cells, or all but one."""
    cells = geometry.lines
    for line in range(geometry.line_count):
        step = cells[1] - cells[0]  # a line's cells are evenly spaced
        at = marks + cells[1]
        lacks_none, lacks_one = at[-step] & at[0], at[-step] | at[0]
        for _ in range(3, geometry.k):
            at = at + step
            lacks_none, lacks_one = lacks_none & at[0], lacks_none | (lacks_one & at[0])
        almost[line] = lacks_none | (lacks_one & at[step]) if geometry.k > 2 else lacks_one
        cells = cells + geometry.k


@routine
def _find_threats(geometry: Geometry, marks: Pointer, almost: Pointer, threats: Pointer) -> None:
    _find_almost(geometry, marks, almost)
    lines, i = geometry.lines_through.items, 0
    for cell in range(geometry.cells):
        threatened, end = no_games(), geometry.lines_through.starts[cell + 1]
        while i + 1 < end:  # two lines at a time, which halves the loop's own cost
            threatened |= almost[lines[i]] | almost[lines[i + 1]]
            i += 2
        threats[cell] = threatened | almost[lines[i]] if i < end else threatened
        i = end


@inline
def update_threats(geometry: Geometry, block: Block, side: int) -> None:
    at_side = side * geometry.cells
    _find_threats(geometry, block.marks + at_side, block.almost + side * geometry.line_count, block.threats + at_side)


@routine
def to_words(geometry: Geometry, low: Pointer, high: Pointer, first_place: int, square: Pointer) -> None:
    """Fills `square` with one word of each game's key, for the 32 places from `first_place`.

    `low` and `high` are the sets of cells that go into the two halves of the word.
    """
    clear(square, 64)
    for i in range(min(HALF, geometry.places - first_place)):
        cell = geometry.cell_at[first_place + i]
        square[i], square[HALF + i] = low[cell], high[cell]
    transpose(square)
