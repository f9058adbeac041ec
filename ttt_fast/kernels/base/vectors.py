"""Vectors of unsigned integers, on which Python's operators act lane by lane.

They are LLVM's vectors, so they compile to whatever SIMD the CPU has. A comparison gives all ones where it holds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ttt_fast.kernels.base.words import spread

Vector = Any  # in annotations: it exists only in compiled code
HAS_AVX_512 = "+avx512bw" in get_host_cpu_features()  # it may set the width of a vector, but never a result


class VectorType(types.Type):
    def __init__(self, lanes: int, bits: int = 64) -> None:
        self.lanes, self.bits = lanes, bits
        super().__init__(f"Vector({lanes}, {bits})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.IntType(vector.bits), vector.lanes))


def _define(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """The right operand is a vector of the same type, or an integer that stands in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if right.type != left.type:
            right = spread(builder, builder.trunc(right, left.type.element), left.type)
        return emit(builder, left, right)

    def result(a: Any, b: Any) -> Any:
        return a if isinstance(a, VectorType) and b in (a, types.int64) else None

    type_callable(operation)(lambda context: result)
    lower_builtin(operation, VectorType, types.Any)(generate)


def _comparing(relation: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_unsigned(relation, left, right), left.type)


for _operations, _emit in (
    ((operator.and_, operator.iand), ir.IRBuilder.and_),
    ((operator.or_, operator.ior), ir.IRBuilder.or_),
    ((operator.xor, operator.ixor), ir.IRBuilder.xor),
    ((operator.add, operator.iadd), ir.IRBuilder.add),
    ((operator.sub, operator.isub), ir.IRBuilder.sub),
    ((operator.mul,), ir.IRBuilder.mul),
    ((operator.lshift,), ir.IRBuilder.shl),
    ((operator.rshift,), ir.IRBuilder.lshr),
    ((operator.eq,), _comparing("==")),
    ((operator.ne,), _comparing("!=")),
    ((operator.ge,), _comparing(">=")),
):
    for _operation in _operations:
        _define(_operation, _emit)
type_callable(operator.invert)(lambda context: lambda a: a if isinstance(a, VectorType) else None)
lower_builtin(operator.invert, VectorType)(lambda context, builder, signature, args: builder.not_(args[0]))


def call_llvm(builder: Any, name: str, result: Any, vector: Any) -> Any:
    """For intrinsics: one of LLVM's own, such as `ctpop`."""
    name = f"llvm.{name}.v{vector.type.count}{vector.type.element}"
    return builder.call(get_or_insert_function(builder.module, ir.FunctionType(result, [vector.type]), name), [vector])


def _holds(builder: Any, condition: Any) -> Any:
    return builder.icmp_signed("<", condition, condition.type(None))


@intrinsic
def choose(typing: Any, condition: Any, if_so: Any, if_not: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(_holds(builder, args[0]), args[1], args[2])

    return if_so(condition, if_so, if_not), generate


@intrinsic
def lanes_where(typing: Any, condition: Any) -> Any:
    """A bit for each lane in which it holds."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(_holds(builder, args[0]), ir.IntType(condition.lanes)), ir.IntType(64))

    return types.int64(condition), generate


@intrinsic
def lane_of(typing: Any, vector: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.extract_element(*args), ir.IntType(64))

    return types.int64(vector, types.int64), generate


@intrinsic
def bit_counts(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, signature, args: call_llvm(builder, "ctpop", args[0].type, args[0])


@intrinsic
def resized(typing: Any, vector: Any, like: Any) -> Any:
    """With each lane cut or widened to the size of those of `like`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return (builder.trunc if like.bits < vector.bits else builder.zext)(args[0], args[1].type)

    return like(vector, like), generate
