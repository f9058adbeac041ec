"""Counts the positions and the games at each depth, with no game graph.

Until somebody has a line, marks can come in any order. So a position is two disjoint sets: A, the marks of the side
that moved last, and B, the other's. B holds no line. If A holds none either, a! b! games reach the position. If it
does, the last move was one of the c places that lie on all its lines, and c (a - 1)! b! games end there.

For each size b, one pass of sums over subsets finds how many sets B there are beside every A. The classes follow by
Burnside's lemma: the positions that a symmetry leaves unchanged are counted in the same way, from its orbits.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby
from math import factorial
from typing import NamedTuple

import numpy as np

from ttt_fast.errors import TooLargeError
from ttt_fast.game import DRAW, Cells, Position, mask_of
from ttt_fast.graph.positions import AnyMove, Array, Numbers, Positions
from ttt_fast.graph.reachable import ReachableGraph
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.layers.subsets import NO_LINE, Bytes, find_last_moves, sum_rows, sum_strip
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import require_memory, thread_count
from ttt_fast.runtime.threads import Done, on_threads

MAX_CENSUS_PLACES = 30
_COLUMN_BITS = 16  # so that a row of sums fits in the L2 cache
_SETS_A_STRIP, _NARROWEST_STRIP = 1 << 16, 64
_SETS_A_TASK = 1 << 20


class Counted(NamedTuple):
    depth: int
    positions: int
    classes: int
    terminal: int
    games: list[int]  # that end here, by outcome


def has_census(start: Position) -> bool:
    return not start.game.has_gravity and len(start.open_cells) <= MAX_CENSUS_PLACES


def census(start: Position) -> list[Counted]:
    """For each depth that some game reaches. Under gravity, marks cannot come in any order: see `walked_census`."""
    places = len(start.open_cells)
    if places > MAX_CENSUS_PLACES:
        raise TooLargeError(
            f"a census takes at most {MAX_CENSUS_PLACES} open cells, and this {start.game.size} board has {places}. "
            "Give --plies, or --from a board with fewer open cells, or use `ttt simulate random` to sample it."
        )
    require_memory(7 << places, f"a census of {places} open cells", "Use --from a board with fewer open cells.")
    lines = [tuple(start.open_lines(side)) for side in (start.mover, 1 - start.mover)]
    tables = {each: _last_moves(each, places) for each in set(lines)}
    orbits = [_orbits(symmetry) for symmetry in start.place_symmetries()]
    pairs_from = {each: _Sets(each, [tables[own] for own in lines], places).pairs() for each in dict.fromkeys(orbits)}
    found = []
    for depth, pairs in enumerate(pairs_from[orbits[0]].tolist()):
        positions = sum(pairs[1:])
        if not positions:
            break
        a, b, games = (depth + 1) // 2, depth // 2, [0, 0, 0]
        last_moves = sum(count * pairs[count] for count in range(NO_LINE))
        line_outcome = start.game.line_outcomes[(start.mover + depth + 1) % 2]
        games[line_outcome] = last_moves * factorial(max(a - 1, 0)) * factorial(b)
        terminal = positions - pairs[NO_LINE]
        if depth == places:
            games[DRAW], terminal = pairs[NO_LINE] * factorial(a) * factorial(b), positions
        classes = sum(int(pairs_from[each][depth, 1:].sum()) for each in orbits) // len(orbits)
        found.append(Counted(depth, positions, classes, terminal, games))
    return found


def _orbits(symmetry: Cells) -> tuple[int, ...]:
    """The sets of places that it moves among themselves, as masks. Four turns bring any place back."""
    twice = [symmetry[place] for place in symmetry]
    return tuple(sorted({mask_of({at, symmetry[at], twice[at], symmetry[twice[at]]}) for at in symmetry}))


def _in_slices(count: int, sets_in_each: int, work: Callable[[slice], Done]) -> list[Done]:
    """Shares `count` rows or columns among the cores."""
    at_once = max(_SETS_A_TASK // sets_in_each, 1)
    slices = [slice(first, first + at_once) for first in range(0, count, at_once)]
    return list(on_threads(min(thread_count(), len(slices)), work, slices))


def _last_moves(lines: Sequence[int], places: int) -> Bytes:
    """[row, column], as `find_last_moves` gives it."""
    table = np.empty(1 << places, np.uint8).reshape(-1, 1 << min(places, _COLUMN_BITS))
    masks = np.array(lines, np.int64)

    def fill(rows: slice) -> None:
        find_last_moves(masks, rows.start, np.empty(table.shape[1], np.uint32), table[rows])

    _in_slices(len(table), table.shape[1], fill)
    return table


def _unions(orbits: Sequence[int]) -> Words:
    return reduce(lambda unions, orbit: np.append(unions, unions | orbit), orbits, np.zeros(1, np.int64))


class _Sets:
    """The sets of places that are made of whole orbits."""

    def __init__(self, orbits: Sequence[int], tables: Sequence[Bytes], places: int) -> None:
        """`tables` are the last moves of the side that moves first, and of the other."""
        rows, columns = _unions(orbits[_COLUMN_BITS:]), _unions(orbits[:_COLUMN_BITS])
        self._places, self._sizes = places, (np.bitwise_count(rows), np.bitwise_count(columns))
        self._is_even = tables[0] is tables[1]
        own = [
            table if len(orbits) == places else np.array([table.take(row | columns) for row in rows])
            for table in (tables[:1] if self._is_even else tables)
        ]
        self._tables = own[0], own[-1]
        self._sums = np.empty((len(rows), len(columns)), np.uint32)

    def pairs(self) -> Words:
        """[depth, last moves of A]: how many pairs of sets A and B there are."""
        found, by_size = np.zeros((self._places + 1, NO_LINE + 1), np.int64), None
        with progress.task("Counting", len(found)) as advance:
            for depth in range(len(found)):
                # If both sides can make the same lines, one pass serves two depths.
                if by_size is None or not (self._is_even and depth % 2):
                    by_size = self._beside(depth // 2, self._tables[depth % 2], self._tables[1 - depth % 2])
                found[depth] = by_size[(depth + 1) // 2]
                advance(1)
        return found

    def _beside(self, size: int, of_b: Bytes, of_a: Bytes) -> Words:
        """[size of A, last moves of A]: the pairs in which B has `size` places."""
        (rows, columns), (row_sizes, column_sizes) = self._sums.shape, self._sizes
        width = min(max(_SETS_A_STRIP // rows, _NARROWEST_STRIP), columns)

        def along_rows(some: slice) -> None:
            sum_rows(size, row_sizes[some], column_sizes, Pointer(of_b[some]), Pointer(self._sums[some]))

        def down_columns(some: slice) -> Words:
            strip, pairs = zeros(rows * width, np.uint32), Pointer(np.zeros((self._places + 1, NO_LINE + 1), np.int64))
            for first in range(columns)[some][::width]:
                sum_strip(size, *self._sizes, first, width, Pointer(self._sums), Pointer(of_a), strip, pairs)
            return pairs.array

        _in_slices(rows, columns, along_rows)
        return np.sum(_in_slices(columns, rows, down_columns), 0)


class _AnyMoveUntil(AnyMove):
    def __init__(self, depth: int) -> None:
        self._depth = depth

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        if positions.depth < self._depth:
            return super().weights(positions, numbers)
        return np.zeros((positions.move_count, len(positions)), numbers)


def walked_census(start: Position, last_depth: int) -> list[Counted]:
    match = (_AnyMoveUntil(last_depth),) * 2
    graph, found = ReachableGraph(start, match, hopeful=()), []
    graph.advice = "Give fewer --plies, or --from a board with fewer open cells."
    for depth, flows in groupby(graph.forward([match], np.int64), lambda flow: flow.step.depth):
        going = terminal = classes = 0
        games = np.zeros(3, np.object_)
        for flow in flows:
            going += int(graph.count_images(flow.step.positions).sum())
            terminal += int(graph.count_images(flow.step.ends).sum())
            classes += len(flow.step.positions) + len(flow.step.ends)
            games += flow.ended[0].astype(np.object_)
        found.append(Counted(depth, going + terminal, classes, terminal, games.tolist()))
    return found
