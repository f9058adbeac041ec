"""Sums over subsets (the zeta transform), for the census in graph/census.py.

A table has an entry for each set. It is a matrix: a set's high bits give its row, and its low bits its column.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import inline, kernel, vectorized_kernel
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.base.pointers import Pointer, copy_items
from ttt_fast.kernels.base.words import count_bits

NO_LINE = 32
_LANES = 16
_VECTOR = ir.VectorType(ir.IntType(32), _LANES)
Bytes = NDArray[np.uint8]


@vectorized_kernel
def find_last_moves(lines: Words, first_row: int, common: NDArray[np.uint32], out: Bytes) -> None:
    """out[row, column]: NO_LINE, or else how many places of that set lie on all its lines. `common` is scratch."""
    columns = len(common)
    for row in range(len(out)):
        for column in range(columns):
            common[column] = 0xFFFFFFFF
        for line in lines:
            if not (line // columns) & ~(first_row + row):
                low, whole = np.uint32(line % columns), np.uint32(line)
                for column in range(columns):
                    common[column] &= whole if np.uint32(column) & low == low else np.uint32(0xFFFFFFFF)
        for column in range(columns):
            out[row, column] = count_bits(np.int64(common[column]))


@intrinsic
def _add_lanes(typing: Any, to: Any, source: Any) -> Any:
    """to[i] += source[i], for the first _LANES counts."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, source = (builder.bitcast(each, _VECTOR.as_pointer()) for each in args)
        builder.store(builder.add(builder.load(to, align=4), builder.load(source, align=4)), to, align=4)

    return types.none(to, source), generate


@intrinsic
def _add_within_lanes(typing: Any, sums: Any) -> Any:
    """The sums over subsets of _LANES counts, in one register."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counts = builder.load(address := builder.bitcast(args[0], _VECTOR.as_pointer()), align=4)
        for bit in (1, 2, 4, 8):
            without = _VECTOR([lane ^ bit if lane & bit else _LANES for lane in range(_LANES)])
            counts = builder.add(counts, builder.shuffle_vector(counts, _VECTOR(None), without))
        builder.store(counts, address, align=4)

    return types.none(sums), generate


@inline
def _add_subsets(sums: Pointer, count: int, half: int) -> None:
    """Adds each entry to those of its supersets, by every bit from `half` up."""
    if half == 1 and count >= _LANES:
        for first in range(0, count, _LANES):
            _add_within_lanes(sums + first)
        half = _LANES
    while half < count:
        for first in range(0, count, 2 * half):
            for i in range(first, first + half, _LANES if half >= _LANES else 1):
                if half >= _LANES:
                    _add_lanes(sums + (i + half), sums + i)
                else:
                    sums[i + half] += sums[i]
        half *= 2


@vectorized_kernel
def sum_rows(size: int, row_sizes: Bytes, column_sizes: Bytes, last_moves: Pointer, sums: Pointer) -> None:
    """Counts the sets of `size` places that hold no line, among each set's subsets in its own row."""
    columns = len(column_sizes)
    for row in range(len(row_sizes)):
        own, out, wanted = last_moves + row * columns, sums + row * columns, size - np.int64(row_sizes[row])
        for column in range(columns):
            out[column] = (own[column] == NO_LINE) & (column_sizes[column] == wanted)
        if wanted >= 0:
            _add_subsets(out, columns, 1)


@kernel
def sum_strip(
    size: int,
    row_sizes: Bytes,
    column_sizes: Bytes,
    first: int,
    width: int,
    sums: Pointer,
    last_moves: Pointer,
    strip: Pointer,
    pairs: Pointer,
) -> None:
    """Finishes the sums of `width` columns, in the scratch `strip`.

    The sum for the complement of a set A then counts the sets that A leaves room for.
    It is added to pairs[size of A, last moves of A].
    Only the totals for `size` and for one more are complete.
    """
    rows, columns = len(row_sizes), len(column_sizes)
    for row in range(rows):
        copy_items(sums + (row * columns + first), strip + row * width, width)
    _add_subsets(strip, rows * width, width)
    lowest, run = columns - first - width, min(width, _LANES)  # the strip's complements lie in its mirror image
    for row in range(rows):
        row_size, own, rest = np.int64(row_sizes[row]), last_moves + row * columns, strip + (rows - row) * width
        for low in range(lowest, lowest + width, run):
            if row_size + column_sizes[low] <= size + 1 and row_size + column_sizes[low + run - 1] >= size:
                for column in range(low, low + run):
                    kind = (row_size + column_sizes[np.uint64(column)]) * (NO_LINE + 1) + own[column]
                    pairs[kind] += rest[lowest - column - 1]
