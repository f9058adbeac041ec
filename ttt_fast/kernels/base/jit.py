"""The decorators that compile kernels.

Compiled code allocates nothing and holds no references: its callers in Python own every array.
"""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from ttt_fast.kernels.base.cache import KernelCache
from ttt_fast.kernels.base.pipeline import Pipeline
from ttt_fast.stopwatch import stopwatch_paused

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}


def _part(function: Callable[..., Any], forceinline: bool) -> Any:
    dispatcher = numba.njit(function, forceinline=forceinline, no_cpython_wrapper=True, **_OPTIONS)
    for_types = dispatcher.get_call_template
    # Or numba would compile it again for each constant that it is called with.
    dispatcher.get_call_template = lambda args, keywords: for_types([*map(numba.types.unliteral, args)], keywords)
    return dispatcher


def inline(function: Callable[..., Any]) -> Any:
    """A part of a kernel, copied into each caller."""
    return _part(function, forceinline=True)


def routine(function: Callable[..., Any]) -> Any:
    """A part of a kernel that is long enough to be worth a call."""
    return _part(function, forceinline=False)


def vectorized_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose loops LLVM may turn into SIMD, which `Pipeline` forbids."""
    return kernel(function, numba.core.compiler.Compiler)


def kernel(function: Callable[..., Any], pipeline: type = Pipeline) -> Any:
    """Compiled code that Python calls, cached on disk where a folder is writable."""
    dispatcher = numba.njit(function, **_OPTIONS | {"pipeline_class": pipeline})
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
