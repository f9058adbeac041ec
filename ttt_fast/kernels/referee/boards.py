"""Positions that are given as keys (see kernels/base/keys.py), in the forms that players outside the kernels use."""

import math

from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import ABSENT, HALF, LOW_HALF, used_in
from ttt_fast.kernels.base.pointers import Pointer, store_word
from ttt_fast.kernels.base.words import EACH_BYTE, lowest_bit, shift_down, wrapping_add, wrapping_multiply

_OWN_BIT = 0x8040201008040201 - 2**64  # bit i of byte i


@inline
def _spread(bits: int) -> int:
    """Byte i is 1 if bit i is set, for the lowest eight bits."""
    own_bits = wrapping_multiply(bits & 0xFF, EACH_BYTE) & _OWN_BIT
    return shift_down(wrapping_add(own_bits, 0x7F * EACH_BYTE), 7) & EACH_BYTE


@kernel
def write_marks(count: int, places: int, keys: Pointer, x: int, o: int, empty: int, out: Pointer) -> None:
    """Sets out[position, place] to the byte `x`, `o` or `empty`. `out` needs eight spare bytes at its end."""
    width, blank = (places + HALF - 1) // HALF, wrapping_multiply(empty, EACH_BYTE)
    for i in range(count):
        for place in range(0, places, 8):
            marks = keys[i * width + (place >> 5)] >> (place & (HALF - 1))
            changes = wrapping_multiply(_spread(marks), x ^ empty) | wrapping_multiply(
                _spread(marks >> HALF), o ^ empty
            )
            store_word(out + (i * places + place), blank ^ changes)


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
