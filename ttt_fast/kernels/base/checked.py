"""Compiles a user's function so that its mistakes raise exceptions, where numba would let them crash the process.

numba's bounds checks leave out `array.flat[i]`, and nothing there limits recursion. This file uses its private parts.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler_machinery, lowering, typed_passes

from ttt_fast.kernels.base.jit import Pipeline

MAX_RECURSION = 2000


def _check_flat_index(flat: Any, index: int) -> None:
    if not 0 <= index < len(flat):
        raise IndexError("index is out of bounds")


@cache
def _depth_key() -> int:
    """Under it, each thread keeps its depth of recursion. Python's thread storage needs no GIL."""
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()
    ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(key))
    return int(key)


class _Lower(lowering.Lower):
    def lower_getitem(self, result: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        self._check_if_flat(value, index)
        return super().lower_getitem(result, expr, value, index, signature)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_if_flat(target, index)
        return super().lower_setitem(target, index, value, signature)

    def _check_if_flat(self, *variables: Any) -> None:
        kinds = [self.typeof(each.name) for each in variables]
        if isinstance(kinds[0], types.NumpyFlatType):
            values = [self.loadvar(each.name) for each in variables]
            self.context.compile_internal(self.builder, _check_flat_index, types.none(*kinds), values)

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
class _Lowering(typed_passes.NativeLowering):
    _name = "ttt_fast_checked_lowering"
    lowering_class = _Lower


class _Pipeline(Pipeline):
    lowering_pass = _Lowering


def checked(function: Callable[..., Any], **options: Any) -> Any:
    """As `numba.njit`, for a function that only compiled code calls."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, boundscheck=True, pipeline_class=_Pipeline, **wrappers, **options)
