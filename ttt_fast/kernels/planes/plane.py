"""Bit-slicing. A *plane* holds one bit for each of the 1,024 games of a block, such as "X has a mark on cell 4".

A set of cells takes a plane for each cell, and a small number takes a plane for each binary digit. `&`, `|`, `^` and
`~` then act on all the games at once, while `+`, `<<` and `>>` act on each 64-bit word of the plane.

A plane is one vector, which fills four AVX2 registers. Game g of a block is bit g // WORDS of word g % WORDS.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, PointerType
from ttt_fast.kernels.base.vectors import Vector, VectorType, call_llvm
from ttt_fast.kernels.base.words import GOLDEN, mix, wrapping_multiply

WORDS = 16
BLOCK = 64 * WORDS

Plane = Vector
PLANE, QUARTER = VectorType(WORDS), VectorType(WORDS // 4)


def new_planes(**counts: int) -> dict[str, Pointer]:
    """That many zeroed planes for each name, from one array. They are aligned to their own size, as LLVM expects."""
    spare = np.zeros((sum(counts.values()) + 1) * WORDS, np.int64)
    at, planes = -spare.ctypes.data // 8 % WORDS, {}
    for name, count in counts.items():
        planes[name] = Pointer(spare[at : at + count * WORDS], PLANE)
        at += count * WORDS
    return planes


@intrinsic
def no_games(typing: Any) -> Any:
    return PLANE(), lambda context, builder, signature, args: context.get_value_type(PLANE)(None)


@intrinsic
def any_game(typing: Any, plane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        merged = call_llvm(builder, "vector.reduce.or", ir.IntType(64), args[0])
        return builder.icmp_unsigned("!=", merged, merged.type(0))

    return types.boolean(PLANE), generate


@intrinsic
def count_games(typing: Any, plane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        by_word = call_llvm(builder, "ctpop", args[0].type, args[0])
        return call_llvm(builder, "vector.reduce.add", ir.IntType(64), by_word)

    return types.int64(PLANE), generate


@intrinsic
def join(typing: Any, low: Any, high: Any) -> Any:
    """Two vectors end to end."""
    order = ir.VectorType(ir.IntType(32), 2 * low.lanes)(list(range(2 * low.lanes)))
    return VectorType(2 * low.lanes)(low, low), lambda context, builder, sig, args: builder.shuffle_vector(*args, order)


@intrinsic
def store_narrowed(typing: Any, out: Any, plane: Any) -> Any:
    """Writes the plane's words to out[:WORDS], each cut to the size of out's items."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = ir.VectorType(context.get_data_type(out.dtype), WORDS)
        builder.store(builder.trunc(args[1], narrow), builder.bitcast(args[0], narrow.as_pointer()), align=1)

    return types.none(out, PLANE), generate


def _view_as(item: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(signature.return_type))

    return intrinsic(lambda typing, planes: (PointerType(item)(planes), generate))


as_words, as_quarters = _view_as(types.int64), _view_as(QUARTER)


@inline
def clear(planes: Pointer, count: int) -> None:
    for index in range(count):
        planes[index] = no_games()


@routine
def transpose(square: Pointer) -> None:
    """Transposes a bit matrix in place: 64 planes become a word for each game, with bit i taken from plane i.

    Doing it again turns the words back into planes.
    """
    half, mask = 32, 0xFFFFFFFF
    while half:
        low = 0
        while low < 64:
            a, b = square[low], square[low + half]
            swapped = ((a >> half) ^ b) & mask
            square[low], square[low + half] = a ^ (swapped << half), b ^ swapped
            low = (low + half + 1) & ~half
        half >>= 1
        mask ^= mask << half


@inline
def seed_stream(state: Pointer, seed: int, block: int) -> None:
    """Fills the one plane of `state`. Every word depends on both the seed and the block's number."""
    words, of_block = as_words(state), mix(block ^ GOLDEN)
    for index in range(WORDS):
        words[index] = mix(mix(mix(seed) ^ wrapping_multiply(index + 1, GOLDEN)) ^ of_block)


@inline
def _step(state: Pointer) -> Plane:
    a, b, c, counter = state[0], state[1], state[2], state[3]
    bits = a + b + counter
    state[0], state[1], state[2], state[3] = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + bits, counter + 1
    return bits


@inline
def random_plane(state: Pointer) -> Plane:
    """From four SFC64 generators side by side."""
    quarters = as_quarters(state)
    return join(join(_step(quarters), _step(quarters)), join(_step(quarters), _step(quarters)))


@routine
def toss(state: Pointer, numerator: int, denominator: int) -> Plane:
    """A plane that is set in each game with the chance numerator / denominator, exactly.

    Each game draws the binary digits of a random fraction until one differs from that digit of the chance.
    """
    heads, undecided = no_games(), ~no_games()
    while numerator and any_game(undecided):
        digits = random_plane(state)
        numerator *= 2
        if numerator >= denominator:
            numerator -= denominator
            heads |= undecided & ~digits
            undecided &= digits
        else:
            undecided &= ~digits
    return heads
