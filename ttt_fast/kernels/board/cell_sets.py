"""Sets of cells, as bitboards of several words: cell c is bit c % 64 of word c // 64."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ttt_fast.game import mask_of
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.keys import HALF, LOW_HALF
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.base.words import (
    EACH_BYTE,
    WORD_BITS,
    count_bits,
    deposit,
    has_quick_deposit,
    lowest_bit,
    shift_down,
    signed,
    spread,
    wrapping_multiply,
)

GROUP = 4  # words that are worked on together, with no loop
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], 1, bitorder="little")
_NTH_IN_BYTE = np.argsort(1 - _BITS, kind="stable").astype(np.int8).reshape(-1)  # [byte, n]: where its nth set bit is


def set_words(cells: int) -> int:
    return -(-cells // WORD_BITS)


def padded_words(cells: int) -> int:
    """`set_words`, rounded up to whole groups."""
    return -(-set_words(cells) // GROUP) * GROUP


def as_cell_set(chosen: Iterable[int], cells: int) -> list[int]:
    mask = mask_of(chosen)
    return [signed((mask >> (word * WORD_BITS)) % 2**WORD_BITS) for word in range(set_words(cells))]


def members(cells: NDArray[np.int64]) -> NDArray[np.intp]:
    return np.flatnonzero(np.unpackbits(cells.view(np.uint8), bitorder="little"))


@inline
def has_cell(cells: Pointer, cell: int) -> int:
    return (cells[cell >> 6] >> (cell & 63)) & 1


@inline
def add_cell(cells: Pointer, cell: int, wanted: int) -> None:
    """Adds it if `wanted` is 1. That is quicker than a branch which the CPU cannot predict."""
    cells[cell >> 6] |= wanted << (cell & 63)


@inline
def flip_cell(cells: Pointer, cell: int) -> None:
    cells[cell >> 6] ^= 1 << (cell & 63)


@inline
def intersect(a: Pointer, b: Pointer, words: int, out: Pointer) -> bool:
    """Sets `out` to the cells that are in both. Returns whether there are any."""
    found = 0
    for word in range(words):
        both = a[word] & b[word]
        out[word] = both
        found |= both
    return found != 0


@inline
def count_cells(cells: Pointer, words: int) -> int:
    count = 0
    for word in range(words):
        count += count_bits(cells[word])
    return count


@inline
def first_cell(cells: Pointer) -> int:
    """Of a set that is not empty."""
    word = 0
    while not cells[word]:
        word += 1
    return word * WORD_BITS + lowest_bit(cells[word])


@inline
def nth_cell(cells: Pointer, words: int, rank: int) -> int:
    """The cell that has `rank` cells of the set below it. No branch depends on the rank."""
    at, left = 0, rank
    for word in range(words - 1):
        left -= count_bits(cells[word])
        at += left >= 0
        rank = min(rank, left & LOW_HALF)
    return at * WORD_BITS + nth_bit(cells[at], rank)


@inline
def nth_bit(bits: int, rank: int) -> int:
    if has_quick_deposit():
        return lowest_bit(deposit(1 << rank, bits))
    # Count the bits of each byte, and sum those counts upwards. The bytes whose sums are within the rank are passed.
    counts = bits - (shift_down(bits, 1) & (0x55 * EACH_BYTE))
    counts = (counts & (0x33 * EACH_BYTE)) + (shift_down(counts, 2) & (0x33 * EACH_BYTE))
    sums = wrapping_multiply((counts + shift_down(counts, 4)) & (0x0F * EACH_BYTE), EACH_BYTE)
    shift = 8 * count_bits(((rank + 64) * EACH_BYTE - sums) & (64 * EACH_BYTE))
    rank -= ((sums << 8) >> shift) & 255
    return shift + _NTH_IN_BYTE[((bits >> shift) & 255) * 8 + rank]


def _load_scores(context: Any, builder: Any, pointer_type: Any, pointer: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(pointer_type.dtype), HALF)
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)


@intrinsic
def _highest_score(typing: Any, scores: Any, cells: Any, words: Any) -> Any:
    """The highest score of the cells in a set, or 0, by SIMD."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item, word = context.get_data_type(scores.dtype), ir.IntType(64)
        kind, halves = (
            ir.VectorType(item, HALF),
            builder.bitcast(args[1], ir.VectorType(ir.IntType(1), HALF).as_pointer()),
        )
        highest = cgutils.alloca_once_value(builder, kind(None))
        with cgutils.for_range(builder, builder.add(args[2], args[2])) as loop:
            vector = _load_scores(context, builder, scores, builder.gep(args[0], [builder.mul(loop.index, word(HALF))]))
            kept = builder.select(builder.load(builder.gep(halves, [loop.index]), align=4), vector, kind(None))
            old = builder.load(highest)
            builder.store(builder.select(builder.icmp_unsigned(">", kept, old), kept, old), highest)
        name = f"llvm.vector.reduce.umax.v{HALF}i{item.width}"
        reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(item, [kind]), name)
        return builder.zext(builder.call(reduce, [builder.load(highest)]), word)

    return types.int64(scores, cells, types.int64), generate


def _comparing(relation: str) -> Any:
    @intrinsic
    def compare(typing: Any, scores: Any, score: Any) -> Any:
        """A bit for each of scores[:32] that stands in the relation to `score`, by SIMD."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector = _load_scores(context, builder, scores, args[0])
            wanted = spread(builder, builder.trunc(args[1], vector.type.element), vector.type)
            bits = builder.bitcast(builder.icmp_unsigned(relation, vector, wanted), ir.IntType(HALF))
            return builder.zext(bits, ir.IntType(64))

        return types.int64(scores, types.int64), generate

    return compare


_equal, _at_least = _comparing("=="), _comparing(">=")


@inline
def cells_scoring(scores: Pointer, score: int) -> int:
    """A bit for each of scores[:64] that equals `score`. Vectors of 64 bytes would slow some CPUs' clocks."""
    return _equal(scores, score) | (_equal(scores + HALF, score) << HALF)


@inline
def cells_reaching(scores: Pointer, score: int) -> int:
    """A bit for each of scores[:64] that is `score` or more."""
    return _at_least(scores, score) | (_at_least(scores + HALF, score) << HALF)


@inline
def keep_highest(scores: Pointer, given: Pointer, words: int, out: Pointer) -> int:
    """Sets `out` to the given cells with the highest score, and returns that. No score is negative."""
    highest = _highest_score(scores, given, words)
    for word in range(words):
        out[word] = given[word] & cells_scoring(scores + word * WORD_BITS, highest)
    return highest
