"""The rules that look two marks ahead: threat, fork and block-fork. Each fills a plane for each cell.

Two open cells are *partners* for a side when one of its lines lacks just those two. A mark on either is then a threat,
which the other would complete. A cell that has two partners is a fork.
"""

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.lists import span
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.planes.block import Block
from ttt_fast.kernels.planes.geometry import Geometry
from ttt_fast.kernels.planes.plane import no_games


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
