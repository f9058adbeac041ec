"""The steps of a pass over the game graph. A position's moves are its open places, lowest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import DRAW
from ttt_fast.kernels.jit import kernel
from ttt_fast.kernels.keys import HALF, LOW_HALF, Words
from ttt_fast.kernels.layout import Layout, image, key_at, row_of, slot_in, used_in
from ttt_fast.kernels.pointers import Pointer
from ttt_fast.kernels.words import count_bits

GOES_ON = -1


@kernel
def survey(
    layout: Layout, has_line: Pointer, depth: int, slots: Words, keys: Words, outcomes: NDArray[np.int8]
) -> None:
    """The key and the outcome, or GOES_ON, in each slot. has_line[marks] is for the last mover."""
    last_mover, width = layout.first_mover + depth + 1 & 1, layout.widths[depth]
    no_line = DRAW if depth == layout.places else GOES_ON
    row = 0
    for i in range(len(slots)):
        if not 0 <= slots[i] - row * width < width:
            row = slots[i] // width
        key = key_at(layout, depth, row, slots[i] - row * width)
        keys[i] = key
        outcomes[i] = 2 * last_mover if has_line[key >> last_mover * HALF & LOW_HALF] else no_line


@kernel
def find_children(layout: Layout, depth: int, positions: int, keys: Pointer, children: Pointer) -> None:
    """children[move, position]: the slot in the next layer."""
    first, x_moves = 0, (layout.first_mover + depth + 1) & 1
    while first < positions:
        used, end = used_in(keys[first]), first + 1
        while end < positions and used_in(keys[end]) == used:
            end += 1
        out = children
        for place in range(layout.places):
            if not used >> place & 1:
                row, mark = row_of(layout, used | 1 << place), x_moves << place
                for position in range(first, end):
                    out[position] = slot_in(layout, row, keys[position] & LOW_HALF | mark)
                out = out + positions
        first = end


@kernel
def count_images(layout: Layout, keys: Words) -> int:
    """How many positions these stand for."""
    total = 0
    for key in keys:
        folds, images = layout.folds[used_in(key)], layout.symmetries
        if count_bits(folds) > 1:
            x, alike = key & LOW_HALF, 0
            for symmetry in range(layout.symmetries):
                alike += folds >> symmetry & (image(layout, symmetry, x) == x)
            images //= alike
        total += images
    return total


@kernel
def push(mass: NDArray[Any], weights: NDArray[Any], children: Words, least: Any, into: NDArray[Any]) -> None:
    """Adds mass[position] * weights[move, position] to each child.

    What can be reached gets `least` or more, so that no float underflows to "never".
    """
    for move in range(len(children)):
        for position in range(len(mass)):
            weight = weights[move, position]
            floor = least * ((weight != 0) & (mass[position] != 0))
            into[np.uint64(children[move, position])] += max(mass[position] * weight, floor)
