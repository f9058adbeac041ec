"""A perfect hash: it gives every position a *slot* in a dense array for its layer.

A layer holds the positions that are `depth` moves after the start. Its array has a row for each set of used places,
and a column for each *pattern*: each way to choose which of those places hold an X.

A rotation or reflection of a position is called an *image* of it. In a *folded* graph all the images of a position
share the slot of the least one, the canonical position. Only the least image of a set of used places gets a row.
Some slots belong to no canonical position, and are simply never reached.
"""

from collections.abc import Sequence
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game import Cells, X
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, used_in
from ttt_fast.kernels.base.pointers import Pointer, integers, struct, zeros
from ttt_fast.kernels.base.words import count_bits, lowest_bit

MAX_GRAPH_PLACES = 20
_SPLIT = 10  # images are looked up by halves of a mask
_PIECE = 7  # and bits are gathered and scattered by thirds


@struct
class Layout(NamedTuple):
    places: int
    start_mover: int
    symmetries: int
    images: Pointer  # [symmetry, half, bits of that half]
    least: Pointer  # [used]: its least image
    folds: Pointer  # [used]: a bit for each symmetry that takes it there
    rows: Pointer  # [least used]: its row
    columns: Pointer  # [pattern]: its column
    row_masks: Pointer  # the used set of each row, layer after layer
    patterns: Pointer  # all masks, by their number of bits
    first_row: Pointer  # [depth]: where its rows begin in row_masks
    first_pattern: Pointer  # [depth]: where its columns begin in patterns
    widths: Pointer  # [depth]
    gather: Pointer  # [used piece, piece]: the piece's bits at the used places, packed
    scatter: Pointer  # [used piece, packed bits]: the reverse


def layer_width(depth: int) -> int:
    return comb(depth, depth // 2)


def mask_images(symmetries: Sequence[Cells]) -> NDArray[np.int32]:
    """[symmetry, half, bits]: where each symmetry sends the bits of each half of a mask."""
    goes_to = np.zeros((len(symmetries), 2 * _SPLIT), np.int32)
    goes_to[:, : len(symmetries[0])] = 1 << np.array(symmetries, np.int32)
    bits = (np.arange(1 << _SPLIT, dtype=np.int32) >> np.arange(_SPLIT, dtype=np.int32)[:, None]) & 1
    return goes_to.reshape(-1, 2, _SPLIT) @ bits


def images_of(images: NDArray[np.int32], masks: NDArray[np.integer]) -> NDArray[np.int32]:
    """[symmetry, mask]: the mask's image, looked up in the tables from `mask_images`."""
    return images[:, 0].take(masks & ((1 << _SPLIT) - 1), axis=1) | images[:, 1].take(masks >> _SPLIT, axis=1)


def new_layout(symmetries: Sequence[Cells], start_mover: int) -> Layout:
    places, images = len(symmetries[0]), mask_images(symmetries)
    masks = np.arange(1 << places, dtype=np.int32)
    turned = images_of(images, masks)
    least = turned.min(axis=0)
    folds = sum((image == least).astype(np.uint8) << number for number, image in enumerate(turned))
    patterns, first_pattern, columns = _by_bit_count(masks, places)
    row_masks, first_row, rows = _by_bit_count(masks[least == masks], places)
    x_marks = (np.arange(places + 1) + 1 - start_mover) // 2  # [depth]
    gather, scatter = _piece_tables()
    return Layout(
        places=places,
        start_mover=start_mover,
        symmetries=len(symmetries),
        images=Pointer(images),
        least=Pointer(least),
        folds=Pointer(np.asarray(folds)),
        rows=Pointer(rows),
        columns=Pointer(columns),
        row_masks=Pointer(row_masks),
        patterns=Pointer(patterns),
        first_row=Pointer(first_row),
        first_pattern=Pointer(first_pattern[x_marks]),
        widths=integers([layer_width(depth) for depth in range(places + 1)]),
        gather=Pointer(gather),
        scatter=Pointer(scatter),
    )


def _by_bit_count(masks: NDArray[np.int32], places: int) -> tuple[NDArray[np.int32], Words, NDArray[np.int32]]:
    """The masks in groups of equal bit count, where each group begins, and each mask's number in its group."""
    grouped = masks[np.argsort(np.bitwise_count(masks), kind="stable")]
    counts = np.bitwise_count(grouped)
    starts = np.searchsorted(counts, np.arange(places + 2, dtype=np.uint8)).astype(np.int64)
    numbers = np.zeros(1 << places, np.int32)
    numbers[grouped] = np.arange(len(grouped)) - starts[counts]
    return grouped, starts, numbers


@cache
def _piece_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Tables that do for _PIECE bits what the instructions pext and pdep do, since not every CPU has those."""
    piece = np.arange(1 << _PIECE, dtype=np.uint8)
    used = piece[:, None]
    gather, scatter = np.zeros((2, len(piece), len(piece)), np.uint8)
    for place in range(_PIECE):
        below, is_used = np.bitwise_count(used & ((1 << place) - 1)), (used >> place) & 1
        gather |= ((piece >> place) & is_used) << below
        scatter |= ((piece >> below) & is_used) << place
    return gather, scatter


@inline
def image(layout: Layout, symmetry: int, mask: int) -> int:
    halves = layout.images + (symmetry << (_SPLIT + 1))
    return halves[mask & ((1 << _SPLIT) - 1)] | halves[(1 << _SPLIT) + (mask >> _SPLIT)]


@inline
def row_of(layout: Layout, used: int) -> tuple[int, int, int]:
    """For a set of used places: the first slot of its row, its least image, and the symmetries that give that image."""
    least = layout.least[used]
    return layout.rows[least] * layout.widths[count_bits(used)], least, layout.folds[used]


@inline
def pattern_of(layout: Layout, used: int, x: int) -> int:
    pattern = 0
    for shift in range(0, MAX_GRAPH_PLACES, _PIECE):
        piece = layout.gather + (((used >> shift) & ((1 << _PIECE) - 1)) << _PIECE)
        pattern |= piece[(x >> shift) & ((1 << _PIECE) - 1)] << count_bits(used & ((1 << shift) - 1))
    return pattern


@inline
def locate(layout: Layout, used: int, x: int) -> int:
    """The slot of the position that has these used places, of which X holds `x`."""
    first_slot, used, folds = row_of(layout, used)
    least = image(layout, lowest_bit(folds), x)
    folds &= folds - 1
    while folds:
        least = min(least, image(layout, lowest_bit(folds), x))
        folds &= folds - 1
    return first_slot + layout.columns[pattern_of(layout, used, least)]


@inline
def key_at(layout: Layout, depth: int, row: int, column: int) -> int:
    """The key of the position in a slot: the reverse of `locate`."""
    used, pattern = (
        layout.row_masks[layout.first_row[depth] + row],
        layout.patterns[layout.first_pattern[depth] + column],
    )
    x = 0
    for shift in range(0, MAX_GRAPH_PLACES, _PIECE):
        piece = layout.scatter + (((used >> shift) & ((1 << _PIECE) - 1)) << _PIECE)
        x |= piece[(pattern >> count_bits(used & ((1 << shift) - 1))) & ((1 << _PIECE) - 1)] << shift
    return x | ((used ^ x) << HALF)


@struct
class Solved(NamedTuple):
    """Every position's score under perfect play: above 0 if X wins, below if O does, further from 0 if sooner."""

    layout: Layout
    scores: Pointer
    first_slot: Pointer  # [depth]
    cell_at: Pointer  # [place]


@cache
def unsolved() -> Solved:
    """Stands in for a solution that no rule will read."""
    return Solved(layout=new_layout([(0,)], X), scores=zeros(0, np.int8), first_slot=zeros(0), cell_at=zeros(0))


@inline
def best_places(solved: Solved, key: int, choices: int, mover: int, by_speed: bool) -> int:
    """Those of `choices` with the best game value. With `by_speed`, sooner wins and later losses are better."""
    used, x, best, best_score = used_in(key), key & LOW_HALF, 0, -128
    while choices:
        move = 1 << lowest_bit(choices)
        choices ^= move
        slot = locate(solved.layout, used | move, x if mover else x | move)
        score = solved.scores[solved.first_slot[count_bits(used) + 1] + slot] * (1 - 2 * mover)
        if not by_speed:
            score = (score > 0) - (score < 0)
        best = (best if score <= best_score else 0) | (move if score >= best_score else 0)
        best_score = max(score, best_score)
    return best
