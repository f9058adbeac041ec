"""A game and its start, as tables for the kernels. The board is data, so one compilation serves every size."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from ttt_fast.game.game import Game, cells_of, lines, lines_through, neighbours
from ttt_fast.game.position import Position
from ttt_fast.kernels.base.lists import Lists, new_lists
from ttt_fast.kernels.base.pointers import Pointer, integers, struct


@struct
class Pairs(NamedTuple):
    """The pairs of cells that share a line."""

    total: int
    cells: Pointer  # [pair, 2]
    lines: Lists  # by pair
    at_cell: Lists  # by cell: its pairs
    strangers: Lists  # by cell: the other cells that it shares no line with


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


@lru_cache(8)
def _geometry(game: Game) -> tuple[Pointer, Lists, Lists, Pairs]:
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
    pairs = Pairs(len(shared), integers([*shared]), *map(new_lists, (shared.values(), at_cell, map(sorted, strangers))))
    touching = new_lists(neighbours(game, cell) for cell in cells)
    return integers(lines(game)), new_lists(lines_through(game)), touching, pairs


@lru_cache(8)
def geometry_of(start: Position) -> Geometry:
    game = start.game
    return Geometry(
        game.cells,
        game.columns,
        game.k,
        len(lines(game)),
        *_geometry(game),
        start.ply,
        start.mover,
        new_lists([*cells_of(marks)] for marks in start.marks),
        len(start.open_cells),
        integers(start.open_cells),
    )
