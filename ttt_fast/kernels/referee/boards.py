"""Positions that are given as keys (see kernels/base/keys.py), in the forms that players outside the kernels use."""

import math

import numpy as np

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, LOW_HALF, used_in
from ttt_fast.kernels.base.pointers import Pointer, store_word
from ttt_fast.kernels.base.words import EACH_BYTE, lowest_bit, wrapping_multiply

# [eight bits]: a word whose byte i is all ones if bit i is set.
_BYTES = (np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little") * 255).view(np.int64)


@inline
def _eight_marks(marks: int, x: int, o: int, empty: int) -> int:
    return empty ^ (_BYTES[marks & 0xFF] & (x ^ empty)) ^ (_BYTES[(marks >> HALF) & 0xFF] & (o ^ empty))


@kernel
def write_marks(count: int, places: int, keys: Pointer, x: int, o: int, empty: int, out: Pointer) -> None:
    """Sets out[position, place] to the byte `x`, `o` or `empty`. `out` needs 16 spare bytes at its end."""
    width = (places + HALF - 1) // HALF
    x, o, empty = wrapping_multiply(x, EACH_BYTE), wrapping_multiply(o, EACH_BYTE), wrapping_multiply(empty, EACH_BYTE)
    for i in range(count):
        place = 0
        while place < places:
            marks, at = keys[i * width + (place >> 5)] >> (place & (HALF - 1)), out + (i * places + place)
            store_word(at, _eight_marks(marks, x, o, empty))
            store_word(at + 8, _eight_marks(marks >> 8, x, o, empty))
            place += 16


@kernel
def draw_cells(
    count: int,
    places: int,
    keys: Pointer,
    cell_at: Pointer,
    cells: int,
    weights: Pointer,
    draws: Pointer,
    so_far: Pointer,
    out: Pointer,
) -> None:
    """Draws an open cell for each position by weights[position, cell], or gives ABSENT if those are no chances.

    `so_far` and the end of `out` are scratch, each with room for `places`.
    """
    width, open_cells = (places + HALF - 1) // HALF, out + count
    for i in range(count):
        row, total, is_negative, moves = weights + i * cells, 0.0, False, 0
        for word in range(width):
            free = ~used_in(keys[i * width + word]) & (LOW_HALF >> max((word + 1) * HALF - places, 0))
            while free:
                cell = cell_at[word * HALF + lowest_bit(free)]
                total, is_negative = total + row[cell], is_negative | (row[cell] < 0)
                so_far[moves], open_cells[moves] = total, cell
                moves, free = moves + 1, free & (free - 1)
        move, drawn = 0, draws[i] * total
        while moves > 1:  # a binary search with no branch to guess
            move += (moves >> 1) * (
                (so_far[move + (moves >> 1) - 1] <= drawn) & (so_far[move + (moves >> 1) - 1] < total)
            )
            moves -= moves >> 1
        out[i] = open_cells[move] if not is_negative and 0 < total < math.inf else ABSENT
