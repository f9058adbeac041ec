"""The steps of a pass over the game graph. A position's moves are its open places, lowest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import DRAW
from ttt_fast.kernels.base.jit import inline, kernel
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import count_bits, lowest_bit
from ttt_fast.kernels.layers.layout import PIECE, Layout, image, key_at, locate, row_of

GOES_ON = -1


@kernel
def survey(
    layout: Layout, has_line: Pointer, depth: int, slots: Words, keys: Words, outcomes: NDArray[np.int8]
) -> None:
    """Finds the key of the position in each slot, and its outcome, which is GOES_ON if the game is not over.

    has_line[marks] tells whether those marks hold a line of the side that moved last.
    """
    last_mover, width = (layout.first_mover + depth + 1) & 1, layout.widths[depth]
    no_line = DRAW if depth == layout.places else GOES_ON
    row = 0
    for i in range(len(slots)):
        if not 0 <= slots[i] - row * width < width:
            row = slots[i] // width
        key = key_at(layout, depth, row, slots[i] - row * width)
        keys[i] = key
        outcomes[i] = 2 * last_mover if has_line[(key >> (last_mover * HALF)) & LOW_HALF] else no_line


@inline
def _tabulate_patterns(layout: Layout, symmetry: int, least_used: int, pieces: Pointer) -> None:
    """Fills the tables that give the pattern of any set of X marks after `symmetry`.

    A symmetry only moves bits. So the marks can be cut into three pieces, and the pieces' patterns ORed together.
    """
    for place in range(layout.places):
        table, half = pieces + ((place // PIECE) << PIECE), 1 << (place % PIECE)
        bit = 1 << count_bits(least_used & (image(layout, symmetry, 1 << place) - 1))
        for low in range(half):
            table[half + low] = table[low] | bit


@kernel
def find_children(
    layout: Layout, depth: int, positions: int, keys: Pointer, pieces: Pointer, children: Pointer
) -> None:
    """Sets children[move, position] to the slot that each move leads to.

    It does what `locate` does, but positions that have the same used places share the work. `pieces` is zeroed scratch.
    """
    first, x_moves, size = 0, (layout.first_mover + depth + 1) & 1, 1 << PIECE
    while first < positions:
        used, end = used_in(keys[first]), first + 1
        while end < positions and used_in(keys[end]) == used:
            end += 1
        out = children
        for place in range(layout.places):
            if (used >> place) & 1:
                continue
            first_slot, least_used, folds = row_of(layout, used | (1 << place))
            for symmetry in range(lowest_bit(folds), layout.symmetries):
                if (folds >> symmetry) & 1:
                    _tabulate_patterns(layout, symmetry, least_used, pieces)
                    for position in range(first, end):
                        x = keys[position] | (x_moves << place)
                        pattern = pieces[x & (size - 1)] | pieces[size + ((x >> PIECE) & (size - 1))]
                        slot = (
                            first_slot + layout.columns[pattern | pieces[2 * size + ((x >> (2 * PIECE)) & (size - 1))]]
                        )
                        out[position] = slot if symmetry == lowest_bit(folds) else min(slot, out[position])
            out = out + positions
        first = end


@kernel
def find_slots(layout: Layout, keys: Words, slots: Words) -> None:
    for i in range(len(keys)):
        slots[i] = locate(layout, used_in(keys[i]), keys[i] & LOW_HALF)


@kernel
def count_images(layout: Layout, keys: Words, counts: NDArray[np.int8]) -> None:
    """How many different images each canonical position has."""
    for i in range(len(keys)):
        key, folds, images = keys[i], layout.folds[used_in(keys[i])], layout.symmetries
        if count_bits(folds) > 1:
            x, alike = key & LOW_HALF, 0
            for symmetry in range(layout.symmetries):
                alike += (folds >> symmetry) & (image(layout, symmetry, x) == x)
            images //= alike
        counts[i] = images


@kernel
def push(mass: NDArray[Any], weights: NDArray[Any], children: NDArray[np.int32], into: NDArray[Any]) -> None:
    """Adds mass[position] * weights[move, position] to each child."""
    for move in range(len(children)):
        for position in range(len(mass)):
            into[np.uint32(children[move, position])] += mass[position] * weights[move, position]
