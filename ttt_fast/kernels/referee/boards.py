"""Positions that are given as keys (see kernels/base/keys.py), in the forms that players outside the kernels use."""

import math

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, LOW_HALF, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import lowest_bit, wrapping_subtract


@kernel
def put_marks(
    count: int, width: int, keys: Pointer, column_of: Pointer, x: int, o: int, stride: int, out: Pointer
) -> None:
    """Sets out[position, column_of[place]] to `x` or `o` for each mark. A row of `out` is `stride` long."""
    for i in range(count):
        for word in range(width):
            marks = keys[i * width + word]
            while marks:
                bit = lowest_bit(marks)
                marks &= wrapping_subtract(marks, 1)
                out[i * stride + column_of[word * HALF + (bit & (HALF - 1))]] = x if bit < HALF else o


@inline
def _open_in(key: Pointer, word: int, places: int) -> int:
    return ~used_in(key[word]) & (LOW_HALF >> max((word + 1) * HALF - places, 0))


@kernel
def draw_cells(
    count: int,
    places: int,
    keys: Pointer,
    cell_at: Pointer,
    cells: int,
    weights: Pointer,
    draws: Pointer,
    out: Pointer,
) -> None:
    """Draws an open cell for each position by weights[position, cell], or gives ABSENT if those are no chances."""
    width = (places + HALF - 1) // HALF
    for i in range(count):
        key, row, total, least = keys + i * width, weights + i * cells, 0.0, 0.0
        for word in range(width):
            free = _open_in(key, word, places)
            while free:
                weight = row[cell_at[word * HALF + lowest_bit(free)]]
                total, least, free = total + weight, min(least, weight), free & (free - 1)
        out[i], left = ABSENT, draws[i] * total
        for word in range(width if least == 0 and 0 < total < math.inf else 0):
            free = _open_in(key, word, places)
            while free and left >= 0:
                cell = cell_at[word * HALF + lowest_bit(free)]
                if row[cell] > 0:
                    out[i] = cell
                left, free = left - row[cell], free & (free - 1)
