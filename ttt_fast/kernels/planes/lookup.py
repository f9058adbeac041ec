"""Players that are tables, such as bots and recorded games. Each game looks its position up in a hash table."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.keys import ABSENT, HALF, HashTable, KeyIndex, Words, slot_of
from ttt_fast.kernels.base.pointers import Pointer, struct
from ttt_fast.kernels.base.vectors import lane_of
from ttt_fast.kernels.base.words import GOLDEN, lowest_bit, mix, shift_down, wrapping_multiply
from ttt_fast.kernels.planes.block import Block, Geometry, to_words
from ttt_fast.kernels.planes.plane import BLOCK, WORDS, Plane, as_words, random_plane, transpose

_DRAW_BITS = 53  # a double's precision
_QUICK_BITS = 16


class MoveTable(NamedTuple):
    """What a player does in some positions. Row i has the key keys[i], and owns the next counts[i] choices."""

    keys: Words
    counts: Words
    places: Words  # [choice]
    so_far: NDArray[np.float64]  # [choice]: its chance, added to those before it in its row


@struct
class Lookup(NamedTuple):
    positions: HashTable
    starts: Pointer  # [row]: its first choice
    places: Pointer  # [choice]
    bounds: Pointer  # [choice]: a random draw picks the row's first choice whose bound is above it
    # A direct-mapped cache for rows that have a one-word key and equally likely choices, which need no draw.
    quick: Pointer  # [hash, 2]: the key, and a mask of its places


def new_lookup(table: MoveTable) -> Lookup:
    keys, counts, places, so_far = table
    index, starts = KeyIndex(keys.shape[1]), np.concatenate([[0], np.cumsum(counts)])
    bounds, quick = np.round(so_far * 2**_DRAW_BITS).astype(np.int64), np.full((1 << _QUICK_BITS, 2), ABSENT)
    if len(keys):
        index.add(keys)
        bounds[starts[1:] - 1] = 2**_DRAW_BITS
    if len(keys) and keys.shape[1] == 1:
        if_even = (np.arange(1, len(places) + 1) - starts[:-1].repeat(counts)) / counts.repeat(counts)
        even = np.logical_and.reduceat(abs(so_far - if_even) < 1e-15, starts[:-1])
        rows = np.column_stack([keys, np.add.reduceat(1 << places, starts[:-1])])[even]
        hashes, first = np.unique((rows[:, 0] * GOLDEN).view(np.uint64) >> (64 - _QUICK_BITS), return_index=True)
        quick[hashes] = rows[first]
    return Lookup(
        positions=index.table,
        starts=Pointer(starts),
        places=Pointer(places.astype(np.int16)),
        bounds=Pointer(bounds),
        quick=Pointer(quick),
    )


@cache
def no_lookup() -> Lookup:
    """Stands in for a table that no instruction will read."""
    nothing = np.zeros(0, np.int64)
    return new_lookup(MoveTable(nothing.reshape(0, 1), nothing, nothing, np.zeros(0)))._replace(quick=Pointer(nothing))


@inline
def _draw_place(lookup: Lookup, words: Pointer, draw: int) -> None:
    """Replaces a game's key with one place drawn from its row, or with none if it has no row."""
    row = lookup.positions.slots[slot_of(lookup.positions, words, BLOCK)]
    for word in range(lookup.positions.width):
        words[word * BLOCK] = 0
    if row != ABSENT:
        choice = lookup.starts[row]
        while draw >= lookup.bounds[choice]:
            choice += 1
        words[lookup.places[choice] // HALF * BLOCK] = 1 << (lookup.places[choice] % HALF)


@routine
def look_up(geometry: Geometry, block: Block, lookup: Lookup, waiting: Plane) -> Pointer:
    """A plane for each cell: what the table offers in the waiting games."""
    for word in range(lookup.positions.width):
        to_words(geometry, block.marks, block.marks + geometry.cells, word * HALF, block.squares + 64 * word)
    words, salts, quick = as_words(block.squares), random_plane(block.stream), lookup.quick
    for word in range(WORDS):
        left = lane_of(waiting, word)
        while left:
            game = lowest_bit(left) * WORDS + word
            left &= left - 1
            entry = quick + 2 * shift_down(wrapping_multiply(words[game], GOLDEN), 64 - _QUICK_BITS)
            if entry[0] == words[game]:
                words[game] = entry[1]
            else:
                draw = mix(lane_of(salts, word) ^ wrapping_multiply(game, GOLDEN))
                _draw_place(lookup, words + game, shift_down(draw, 64 - _DRAW_BITS))
    for word in range(lookup.positions.width):
        transpose(block.squares + 64 * word)
    for place in range(geometry.places):
        block.by_cell[geometry.cell_at[place]] = block.squares[place // HALF * 64 + place % HALF]
    return block.by_cell
