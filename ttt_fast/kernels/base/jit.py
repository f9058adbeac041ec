"""The decorators that compile kernels.

Compiled code allocates nothing and holds no references: its callers in Python own every array.
"""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import compiler, compiler_machinery, event, lowering, typed_passes
from numba.core.compiler_lock import global_compiler_lock

from ttt_fast.kernels.base.cache import KernelCache
from ttt_fast.stopwatch import stopwatch_paused


class _LowerForSize(lowering.Lower):
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.function.attributes.add("optsize")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringForSize(typed_passes.NativeLowering):
    _name = "ttt_fast_lowering"
    lowering_class = _LowerForSize


class _CompilerForSize(compiler.CompilerBase):
    """Stops LLVM unrolling loops. Ours are short and wide: unrolled, they run no faster and compile far slower."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_LoweringForSize if step is typed_passes.NativeLowering else step, name) for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": _CompilerForSize,
}


def inline(function: Callable[..., Any]) -> Any:
    """A part of a kernel, copied into each caller."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def routine(function: Callable[..., Any]) -> Any:
    """A part of a kernel that is long enough to be worth a call."""
    return numba.njit(function, forceinline=False, no_cpython_wrapper=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled code that Python calls, cached on disk where a folder is writable."""
    dispatcher = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):
        dispatcher._cache = KernelCache(function)
    dispatcher.compile = stopwatch_paused()(dispatcher.compile)
    return dispatcher


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("ttt_fast."):
            self.given = True
            logging.getLogger("ttt_fast").info("Compiling this command for your machine. Later runs use the cache.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


if hasattr(os, "register_at_fork"):  # a child that inherited the lock from another thread could never compile
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )
