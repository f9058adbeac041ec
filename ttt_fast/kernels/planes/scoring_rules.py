"""The rules that score each cell and keep the best: liveliest, nearest, optimal and perfect."""

from ttt_fast.kernels.base.jit import routine
from ttt_fast.kernels.base.keys import LOW_HALF
from ttt_fast.kernels.base.lists import Lists, span
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import bit_length
from ttt_fast.kernels.layers.solved import Solved, best_places
from ttt_fast.kernels.planes.block import Block, to_words
from ttt_fast.kernels.planes.geometry import Geometry
from ttt_fast.kernels.planes.plane import BLOCK, as_words, clear, no_games, transpose


@routine
def _keep_most(geometry: Geometry, counted: Lists, planes: Pointer, kept: Pointer, digits: Pointer) -> None:
    """Narrows `kept` to the cells with the highest score, in each game.

    A cell's score is the number of planes that are set among those that `counted` lists for it.
    """
    cells, length = geometry.cells, 0
    for cell in range(cells):
        length = max(length, bit_length(len(span(counted, cell))))
    clear(digits, length * cells)
    for cell in range(cells):
        for i in span(counted, cell):
            carry = planes[counted.items[i]] & kept[cell]
            for digit in range(bit_length(i + 1 - counted.starts[cell])):
                old = digits[digit * cells + cell]
                digits[digit * cells + cell], carry = old ^ carry, old & carry
    for digit in range(length - 1, -1, -1):
        ones, someone_has_it = digits + digit * cells, no_games()
        for cell in range(cells):
            someone_has_it |= kept[cell] & ones[cell]
        for cell in range(cells):
            kept[cell] &= ones[cell] | ~someone_has_it


@routine
def find_liveliest(geometry: Geometry, block: Block, theirs: Pointer, given: Pointer, out: Pointer) -> None:
    for line in range(geometry.line_count):
        spoiled = no_games()
        for i in range(geometry.k):
            spoiled |= theirs[geometry.lines[line * geometry.k + i]]
        block.by_line[line] = ~spoiled
    for cell in range(geometry.cells):
        out[cell] = given[cell]
    _keep_most(geometry, geometry.lines_through, block.by_line, out, out + geometry.cells)


@routine
def find_nearest(geometry: Geometry, theirs: Pointer, given: Pointer, out: Pointer) -> None:
    for cell in range(geometry.cells):
        touches = no_games()
        for i in span(geometry.neighbours, cell):
            touches |= theirs[geometry.neighbours.items[i]]
        out[cell] = given[cell] & touches
    _keep_most(geometry, geometry.neighbours, theirs, out, out + geometry.cells)


@routine
def find_best(geometry: Geometry, block: Block, solved: Solved, mover: int, by_speed: bool, out: Pointer) -> None:
    """Narrows `out` to the cells that `best_places` keeps, one game at a time."""
    key_square, cell_square = block.squares, block.squares + 64
    to_words(geometry, block.marks, block.marks + geometry.cells, 0, key_square)
    to_words(geometry, out, out, 0, cell_square)
    keys, choices = as_words(key_square), as_words(cell_square)
    for game in range(BLOCK):
        choices[game] = best_places(solved, keys[game], choices[game] & LOW_HALF, mover, by_speed)
    transpose(cell_square)
    for place in range(geometry.places):
        out[geometry.cell_at[place]] = cell_square[place]
