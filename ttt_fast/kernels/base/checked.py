"""Compiles a user's function so that its mistakes raise exceptions, where numba would let them crash the process.

numba's bounds checks leave out `array.flat[i]` and the shapes in `a += b`, and nothing there limits recursion.
This file uses its private parts.
"""

import ctypes
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler_machinery, lowering, typed_passes
from numba.extending import register_jitable

from ttt_fast.kernels.base.jit import Pipeline

MAX_RECURSION = 2000


@register_jitable
def _from_start(flat: Any, index: int) -> int:
    at = int(np.int64(index))
    if not -len(flat) <= at < len(flat):
        raise IndexError("index is out of bounds")
    return at + len(flat) if at < 0 else at


def _get_flat(flat: Any, index: int) -> Any:
    return flat[_from_start(flat, index)]


def _set_flat(flat: Any, index: int, value: Any) -> None:
    flat[_from_start(flat, index)] = value


def _check_fits(out: Any, given: Any) -> None:
    for axis in range(1, given.ndim + 1):
        if axis > out.ndim or given.shape[-axis] not in (1, out.shape[-axis]):
            raise ValueError("operands could not be broadcast together")


@cache
def _depth_key() -> int:
    """Under it, each thread keeps its depth of recursion. Python's thread storage needs no GIL."""
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()
    ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(key))
    return int(key)


class _CheckedLower(lowering.Lower):
    def lower_getitem(self, result: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if isinstance(self.typeof(value.name), types.NumpyFlatType):
            item = self._call(_get_flat, signature.return_type, value, index)
            return self.context.cast(self.builder, item, signature.return_type, result)
        return super().lower_getitem(result, expr, value, index, signature)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if isinstance(self.typeof(target.name), types.NumpyFlatType):
            return self._call(_set_flat, types.none, target, index, value)
        return super().lower_setitem(target, index, value, signature)

    def lower_expr(self, result: Any, expr: Any) -> Any:
        if expr.op == "inplace_binop" and expr.fn is not operator.imatmul:
            self._check_shapes(expr.lhs, [expr.rhs])
        elif expr.op == "call" and isinstance(ufunc := self._callee(expr), np.ufunc):
            for out in expr.args[ufunc.nin :]:
                self._check_shapes(out, expr.args[: ufunc.nin])
        return super().lower_expr(result, expr)

    def _callee(self, call: Any) -> Any:
        return getattr(self.typeof(call.func.name), "typing_key", None)

    def _check_shapes(self, out: Any, operands: list[Any]) -> None:
        for operand in operands:
            kinds = [self.typeof(each.name) for each in (out, operand)]
            if all(isinstance(kind, types.Array) and kind.ndim for kind in kinds):
                self._call(_check_fits, types.none, out, operand)

    def _call(self, function: Callable[..., Any], result: Any, *variables: Any) -> Any:
        signature = result(*(self.typeof(each.name) for each in variables))
        values = [self.loadvar(each.name) for each in variables]
        return self.context.compile_internal(self.builder, function, signature, values)

    def _lower_call_RecursiveCall(self, *call: Any) -> Any:
        builder, word = self.builder, ir.IntType(64)
        read = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, [word]), "PyThread_tss_get")
        write_kind = ir.FunctionType(ir.IntType(32), [word, word])
        write = cgutils.get_or_insert_function(builder.module, write_kind, "PyThread_tss_set")
        key = word(_depth_key())
        depth = builder.call(read, [key])
        with cgutils.if_unlikely(builder, builder.icmp_signed(">=", depth, word(MAX_RECURSION))):
            builder.call(write, [key, word(0)])
            self.call_conv.return_user_exc(builder, RecursionError, (f"calls nest more than {MAX_RECURSION:,} deep",))
        builder.call(write, [key, builder.add(depth, word(1))])
        result = super()._lower_call_RecursiveCall(*call)
        builder.call(write, [key, depth])
        return result


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed_passes.NativeLowering):
    _name = "ttt_fast_checked_lowering"
    lowering_class = _CheckedLower


class _CheckedPipeline(Pipeline):
    lowering_pass = _CheckedLowering


def checked(function: Callable[..., Any], **options: Any) -> Any:
    """As `numba.njit`, for a function that only compiled code calls."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, boundscheck=True, pipeline_class=_CheckedPipeline, **wrappers, **options)
