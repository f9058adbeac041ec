"""A block: 1,024 positions at the same ply, as planes, with the scratch memory to work on them."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from ttt_fast.game import MAX_SIDE, Game, Position, cells_of
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import HALF, key_width
from ttt_fast.kernels.base.pointers import Lists, Pointer, integers, new_lists, span, struct
from ttt_fast.kernels.planes.plane import clear, new_planes, no_games, transpose
from ttt_fast.rules.parser import MAX_CHANCES
from ttt_fast.rules.program import LEVELS


@struct
class Pairs(NamedTuple):
    """The pairs of cells that share a line."""

    total: int
    cells: Pointer  # [pair, 2]
    lines: Lists  # by pair
    at_cell: Lists  # by cell: its pairs
    strangers: Lists  # by cell: the other cells that it shares no line with, as the fewest nodes of a segment tree


@struct
class Geometry(NamedTuple):
    """A game and its start, as tables. The board is data, so one compilation serves every size."""

    cells: int
    columns: int
    k: int
    has_gravity: bool
    line_count: int
    lines: Pointer  # [line, k]
    line_outcomes: Pointer  # [side]
    lines_through: Lists
    neighbours: Lists
    pairs: Pairs
    start_ply: int
    start_mover: int
    start_marks: Lists  # by side
    places: int  # the cells that are open at the start
    cell_at: Pointer  # [place]


def _as_tree_nodes(members: set[int], cells: int) -> list[int]:
    """Node cells + c of the tree stands for cell c, and node n for the nodes 2n and 2n + 1 together."""
    nodes = {cells + cell for cell in members}
    for node in range(cells - 1, 0, -1):
        if 2 * node in nodes and 2 * node + 1 in nodes:
            nodes ^= {node, 2 * node, 2 * node + 1}
    return sorted(nodes)


@lru_cache(8)
def _pairs_of(game: Game) -> Pairs:
    cells = range(game.cells)
    shared: dict[tuple[int, int], list[int]] = {}
    for number, line in enumerate(game.lines):
        for pair in combinations(line, 2):
            shared.setdefault(pair, []).append(number)
    at_cell: list[list[int]] = [[] for _ in cells]
    strangers = [set(cells) - {cell} for cell in cells]
    for number, pair in enumerate(shared):
        for cell in pair:
            at_cell[cell].append(number)
            strangers[cell].difference_update(pair)
    return Pairs(
        total=len(shared),
        cells=integers([*shared]),
        lines=new_lists(shared.values()),
        at_cell=new_lists(at_cell),
        strangers=new_lists(_as_tree_nodes(each, game.cells) for each in strangers),
    )


@lru_cache(8)
def geometry_of(start: Position) -> Geometry:
    game = start.game
    return Geometry(
        cells=game.cells,
        columns=game.columns,
        k=game.k,
        has_gravity=game.has_gravity,
        line_count=len(game.lines),
        lines=integers(game.lines),
        line_outcomes=integers(game.line_outcomes),
        lines_through=new_lists(game.lines_through),
        neighbours=new_lists(game.neighbours(cell) for cell in range(game.cells)),
        pairs=_pairs_of(game),
        start_ply=start.ply,
        start_mover=start.mover,
        start_marks=new_lists([*cells_of(marks)] for marks in start.marks),
        places=len(start.open_cells),
        cell_at=integers(start.open_cells),
    )


MAX_DIGITS = (MAX_SIDE**2).bit_length()  # of a cell's number, or of a count of cells


@struct
class Block(NamedTuple):
    marks: Pointer  # [side, cell]
    open: Pointer  # [cell]
    playable: Pointer  # [cell]: the same planes, unless there is gravity
    almost: Pointer  # [side, line]: the line lacks at most one mark
    threats: Pointer  # [side, cell]: the cell is on such a line, so a mark there would complete it
    offers: Pointer  # [level, cell]
    waiting: Pointer  # [level]
    coins: Pointer  # [chance]
    stream: Pointer  # the random state
    ended: Pointer  # [outcome]: the games that ended so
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
        ended=3,
        opening=cells,
        key=64,
        was_open=cells,
        digits=3 * MAX_DIGITS,
        by_cell=MAX_DIGITS * cells,
        by_line=lines,
        by_pair=2 * geometry.pairs.total,
        squares=64 * (key_width(geometry.places) + 1),
    )
    return Block(**planes, playable=new_planes(own=cells)["own"] if geometry.has_gravity else planes["open"])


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
    for cell in range(geometry.cells * geometry.has_gravity):
        below = cell + geometry.columns
        block.playable[cell] = block.open[cell] & ~block.open[below] if below < geometry.cells else block.open[cell]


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
