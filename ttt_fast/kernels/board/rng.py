"""The random numbers of one game: Overton's generator RomuDuoJr, started from a hash of the seed and the game's number.

Its state, `rng`, is two words. Each function takes that and returns the next, so that it can stay in registers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt_fast.game import EMPTY
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, copy_items, struct, zeros
from ttt_fast.kernels.base.words import (
    GOLDEN,
    likely,
    mix,
    shift_down,
    signed,
    wide_multiply,
    wrapping_multiply,
    wrapping_subtract,
)

Rng = tuple[int, int]
_MULTIPLIER = signed(15241094284759029579)


@inline
def new_rng(seed: int, game: int) -> Rng:
    """No two games, of the same seed or of different ones, begin with the same state."""
    first = mix(mix(mix(seed) ^ GOLDEN) ^ mix(game ^ GOLDEN))
    return first, mix(first ^ mix(~game))


@inline
def try_draw_below(rng: Rng, count: int) -> tuple[Rng, int, bool]:
    """A whole number from 0 to count - 1, by Lemire's method, and whether to keep it. Rare rejections leave no bias."""
    drawn, rest = wide_multiply(rng[0], count)
    difference = wrapping_subtract(rng[1], rng[0])
    rng = wrapping_multiply(rng[1], _MULTIPLIER), (difference << 27) | shift_down(difference, 37)
    if likely(np.uint64(rest) >= np.uint64(count)):
        return rng, drawn, True
    return rng, drawn, rest >= (np.int64(np.uint64(-1) % np.uint64(count)) + 1) % count  # 2**64 % count


@inline
def draw_below(rng: Rng, count: int) -> tuple[Rng, int]:
    while True:
        rng, drawn, is_fair = try_draw_below(rng, count)
        if is_fair:
            return rng, drawn


@struct
class Shuffle(NamedTuple):
    """The start's open cells in a random order, by a Fisher-Yates shuffle that takes one step for each random move.

    The first `undrawn` of `cells` are yet to come. A cell that a rule has played stays among them, and is skipped.
    """

    size: int
    in_order: Pointer
    cells: Pointer


def new_shuffle(cells: Sequence[int]) -> Shuffle:
    return Shuffle(size=len(cells), in_order=Pointer(np.array(cells, np.uint16)), cells=zeros(len(cells), np.uint16))


@inline
def reset_shuffle(shuffle: Shuffle) -> None:
    """For a new game, in which no cell has been drawn."""
    copy_items(shuffle.in_order, shuffle.cells, shuffle.size)


@inline
def next_shuffled(shuffle: Shuffle, owners: Pointer, undrawn: int, rng: Rng) -> tuple[int, int, Rng]:
    """Returns a random open cell, and the next `undrawn` and `rng`."""
    while True:
        rng, at, is_fair = try_draw_below(rng, undrawn)
        if is_fair:
            undrawn -= 1
            cell, shuffle.cells[at] = (
                shuffle.cells[at] + 0,
                shuffle.cells[undrawn],
            )  # the sum is an int64, as other cells are
            if likely(owners[cell] == EMPTY):
                return cell, undrawn, rng
