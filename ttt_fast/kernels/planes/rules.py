"""The rules about forks, and those that score each cell and keep the best. Each fills a plane for each cell.

Two open cells are *partners* for a side when one of its lines lacks just those two. A mark on either is then a threat,
which the other would complete. A cell that has two partners is a fork.
"""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import LOW_HALF
from ttt_fast.kernels.base.pointers import Lists, Pointer, span
from ttt_fast.kernels.base.words import bit_length
from ttt_fast.kernels.layers.layout import Solved, best_places
from ttt_fast.kernels.planes.block import Block, Geometry, to_words
from ttt_fast.kernels.planes.plane import BLOCK, as_words, clear, no_games, transpose


@routine
def _find_pairs(geometry: Geometry, block: Block, side: int, paired: Pointer) -> None:
    marks, pairs = block.marks + side * geometry.cells, geometry.pairs
    for line in range(geometry.line_count):
        lacks_none = lacks_one = lacks_two = ~no_games()
        for i in range(geometry.k):
            mark = marks[geometry.lines[line * geometry.k + i]]
            lacks_none, lacks_one, lacks_two = (
                lacks_none & mark,
                lacks_none | (lacks_one & mark),
                lacks_one | (lacks_two & mark),
            )
        block.by_line[line] = lacks_two
    for pair in range(pairs.total):
        shared = no_games()
        for i in span(pairs.lines, pair):
            shared |= block.by_line[pairs.lines.items[i]]
        paired[pair] = shared & block.open[pairs.cells[2 * pair]] & block.open[pairs.cells[2 * pair + 1]]


@routine
def count_partners(geometry: Geometry, block: Block, side: int, out: Pointer) -> None:
    """out[n, cell]: the cell has more than n partners, for n = 0 (a threat), 1 (a fork) and 2."""
    paired, at_cell = block.by_pair + side * geometry.pairs.total, geometry.pairs.at_cell
    _find_pairs(geometry, block, side, paired)
    for cell in range(geometry.cells):
        one = two = three = no_games()
        for i in span(at_cell, cell):
            partner = paired[at_cell.items[i]]
            one, two, three = one | partner, two | (one & partner), three | (two & partner)
        out[cell], out[geometry.cells + cell], out[2 * geometry.cells + cell] = one, two, three


@inline
def _partner(geometry: Geometry, pair: int, cell: int) -> int:
    return geometry.pairs.cells[2 * pair] + geometry.pairs.cells[2 * pair + 1] - cell


@routine
def find_fork_blocks(geometry: Geometry, block: Block, mover: int, out: Pointer) -> None:
    """Sets out[cell] where `block-fork` offers the cell. The planes after those are used as scratch."""
    pairs, theirs = geometry.pairs, out + geometry.cells
    my_pairs, their_pairs = block.by_pair + mover * pairs.total, block.by_pair + (1 - mover) * pairs.total
    count_partners(geometry, block, 1 - mover, theirs)
    _find_pairs(geometry, block, mover, my_pairs)
    forks, wide_forks = theirs + geometry.cells, theirs + 2 * geometry.cells
    tree = theirs  # its leaves are `forks`, which come next, and each other node is the OR of its two children
    for node in range(geometry.cells - 1, 0, -1):
        tree[node] = tree[2 * node] | tree[2 * node + 1]
    needed = tree[1]
    for cell in range(geometry.cells):
        threat = forces_fork = leaves_fork = no_games()
        for i in span(pairs.at_cell, cell):
            pair = pairs.at_cell.items[i]
            other = _partner(geometry, pair, cell)
            # A mark here takes one partner from the other cell, if they were paired.
            still_fork = wide_forks[other] | (forks[other] & ~their_pairs[pair])
            threat |= my_pairs[pair]
            forces_fork |= my_pairs[pair] & still_fork
            leaves_fork |= still_fork
        for i in span(pairs.strangers, cell):
            leaves_fork |= tree[pairs.strangers.items[i]]
        out[cell] = needed & ~forces_fork & (threat | ~leaves_fork)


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
