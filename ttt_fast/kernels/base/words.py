"""Single instructions on 64-bit words.

numba turns a mix of signed and unsigned integers into floats, so kernels hold every word as an int64.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from ttt_fast.kernels.base.jit import inline

WORD_BITS = 64
EACH_BYTE = 0x0101010101010101  # a 1 in each byte of a word
_WORD = types.int64
GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # 2**64 over the golden ratio: multiplying by it spreads neighbours far apart
_MIX_1, _MIX_2 = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


def signed(word: int) -> int:
    """The int64 that has the same 64 bits."""
    return word - ((word >> 63) << 64)


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    return _WORD(_WORD), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The number of the lowest set bit; 64 if there is none."""
    return _WORD(_WORD), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def bit_length(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], ir.IntType(1)(0)))

    return _WORD(_WORD), generate


@intrinsic
def shift_down(typing: Any, word: Any, places: Any) -> Any:
    """A logical right shift, which brings in zeros where `>>` would copy the sign."""
    return _WORD(_WORD, _WORD), lambda context, builder, signature, args: builder.lshr(*args)


@intrinsic
def rotate_down(typing: Any, word: Any, places: Any) -> Any:
    """By any number of places, modulo 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type] * 3)
        return builder.call(get_or_insert_function(builder.module, kind, "llvm.fshr.i64"), [args[0], *args])

    return _WORD(_WORD, _WORD), generate


@intrinsic
def wrapping_multiply(typing: Any, a: Any, b: Any) -> Any:
    """Multiplies modulo 2**64. With numba's own `*`, LLVM may assume that there is no overflow."""
    return _WORD(_WORD, _WORD), lambda context, builder, signature, args: builder.mul(*args)


@intrinsic
def wrapping_add(typing: Any, a: Any, b: Any) -> Any:
    return _WORD(_WORD, _WORD), lambda context, builder, signature, args: builder.add(*args)


@intrinsic
def wrapping_subtract(typing: Any, a: Any, b: Any) -> Any:
    return _WORD(_WORD, _WORD), lambda context, builder, signature, args: builder.sub(*args)


@intrinsic
def wide_multiply(typing: Any, a: Any, b: Any) -> Any:
    """The high and the low word of the 128-bit product, with both factors taken as unsigned."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(word, ir.IntType(128)) for word in args))
        halves = builder.lshr(product, product.type(64)), product
        return context.make_tuple(
            builder, signature.return_type, [builder.trunc(half, args[0].type) for half in halves]
        )

    return types.UniTuple(_WORD, 2)(_WORD, _WORD), generate


def _has_quick_deposit(context: Any) -> bool:
    _, cpu, features = context.codegen().magic_tuple()
    return "+bmi2" in features and cpu not in ("bdver4", "znver1", "znver2")  # these take hundreds of cycles over it


@intrinsic
def has_quick_deposit(typing: Any) -> Any:
    """A constant: whether `deposit` may be used."""
    return types.boolean(), lambda context, builder, signature, args: ir.IntType(1)(_has_quick_deposit(context))


@intrinsic
def deposit(typing: Any, bits: Any, places: Any) -> Any:
    """x86's PDEP: the low bits of `bits`, moved up to where `places` has its set bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _has_quick_deposit(context):
            return args[0]  # never reached, but it must compile
        kind = ir.FunctionType(args[0].type, [args[0].type] * 2)
        return builder.call(get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64"), args)

    return _WORD(_WORD, _WORD), generate


@intrinsic
def likely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint to LLVM that it nearly always holds."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = args[0].type
        return builder.call(
            get_or_insert_function(builder.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1"),
            [args[0], bit(1)],
        )

    return types.boolean(types.boolean), generate


@inline
def unlikely(condition: bool) -> bool:
    return not likely(not condition)


@inline
def mix(word: int) -> int:
    """SplitMix64's output function: a bijection in which every bit of the input stirs every bit of the output."""
    word = wrapping_multiply(word ^ shift_down(word, 30), _MIX_1)
    word = wrapping_multiply(word ^ shift_down(word, 27), _MIX_2)
    return word ^ shift_down(word, 31)


def spread(builder: Any, word: Any, vector: ir.VectorType) -> Any:
    """For intrinsics: the LLVM vector that has `word` in every lane."""
    first = builder.insert_element(vector(None), word, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))
