"""A game and its start, as tables for the kernels. The board is data, so one compilation serves every size."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from ttt_fast.game.game import Game, cells_of, lines, lines_through, neighbours
from ttt_fast.game.position import Position
from ttt_fast.kernels.base.lists import Lists, new_lists
from ttt_fast.kernels.base.pointers import Pointer, integers
from ttt_fast.kernels.base.structs import struct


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
    cells: int
    columns: int
    k: int
    line_count: int
    lines: Pointer  # [line, k]
    lines_through: Lists
    neighbours: Lists
    pairs: Pairs
    start_ply: int
    first_mover: int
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
    for number, line in enumerate(lines(game)):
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
        line_count=len(lines(game)),
        lines=integers(lines(game)),
        lines_through=new_lists(lines_through(game)),
        neighbours=new_lists(neighbours(game, cell) for cell in range(game.cells)),
        pairs=_pairs_of(game),
        start_ply=start.ply,
        first_mover=start.mover,
        start_marks=new_lists([*cells_of(marks)] for marks in start.marks),
        places=len(start.open_cells),
        cell_at=integers(start.open_cells),
    )
