"""The decorators that compile kernels, and keep them on disk.

Compiled code allocates nothing and holds no references: its callers in Python own every array.
This file uses private parts of numba, which is why its version has an upper bound.
"""

import hashlib
import os
import pickle
import platform
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, compiler_machinery, event, lowering, serialize, typed_passes
from numba.core.compiler_lock import global_compiler_lock

from ttt_fast.errors import notices, warn
from ttt_fast.runtime.build import source_hash
from ttt_fast.runtime.stopwatch import stopwatch_paused

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_UNROLLED: set[Callable[..., Any]] = set()
_KERNELS: set[Callable[..., Any]] = set()


class _Lower(lowering.Lower):
    def setup_function(self, description: Any) -> None:
        """Stops LLVM from unrolling or vectorizing loops.

        Ours are short, or are SIMD already. Treated that way, they run no faster and take far longer to compile.
        """
        super().setup_function(description)
        if not self.flags.forceinline:
            self.function.attributes.add("noinline")
        if self.func_ir.func_id.func not in _UNROLLED:
            self.function.attributes.add("optsize")
        if _IS_X86:  # on ARM it would also forbid the instruction for popcount
            self.function.attributes.add("noimplicitfloat")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "ttt_fast_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> bool:
        """A part of a kernel is left as LLVM code, to be optimized once, with the whole kernel.

        numba would make machine code of it that nothing calls, and do so again within each part that uses it.
        """
        if not state.flags.no_cpython_wrapper:
            return bool(super().run_pass(state))
        state.flags.no_compile = True
        super().run_pass(state)
        library, handle = state.library, list[int]().copy  # numba wants some built-in function to know the part by
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        state.targetctx.insert_user_function(handle, state.cr.fndesc, [library])
        state.cr = state.cr._replace(cfunc=handle)
        return True


class Pipeline(compiler.CompilerBase):
    lowering_pass: type = _Lowering

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (self.lowering_pass if step is typed_passes.NativeLowering else step, name)
            for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


_SOURCES = source_hash("kernels/**/*.py", "rules/*.py", "game.py")


class _Store:
    """One checksummed file for each compilation, named by a hash of all that went into it. A fault costs a compile.

    numba's own store fails on a damaged file, needs a lock around its index, and notices a change only in the kernel's
    own source file.
    """

    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._name = Path(folder), name

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(repr((key, numba.__version__, _SOURCES)).encode()).hexdigest()
        return self._folder / f"{self._name}.{digest[:16]}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            checksum, _, code = self._path(key).read_bytes().partition(b"\n")
            if checksum == _checksum(code):
                return pickle.loads(code)
        return None

    def save(self, key: Any, compiled: Any) -> None:
        code, draft = serialize.dumps(compiled), self._folder / f"{secrets.token_hex(8)}.tmp"
        try:
            draft.write_bytes(_checksum(code) + b"\n" + code)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)


def _checksum(code: bytes) -> bytes:
    return hashlib.sha256(code).hexdigest().encode()


class KernelCache(caching.FunctionCache):
    """Raises RuntimeError if none of the folders that numba would use is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Store(self.cache_path, self._impl.filename_base)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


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


def unrolled(function: Callable[..., Any]) -> Any:
    """A routine whose loops, of lengths known to the compiler, are written out in full."""
    _UNROLLED.add(function)
    return routine(function)


def vectorized_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose loops LLVM may turn into SIMD, which `Pipeline` forbids."""
    return kernel(function, numba.core.compiler.Compiler)


def kernel(function: Callable[..., Any], pipeline: type = Pipeline) -> Any:
    """Compiled code that Python calls, cached on disk where a folder is writable."""
    dispatcher = numba.njit(function, **_OPTIONS | {"pipeline_class": pipeline})
    with suppress(RuntimeError):
        dispatcher._cache = KernelCache(function)
    dispatcher.compile = stopwatch_paused()(dispatcher.compile)
    _KERNELS.add(dispatcher)
    return dispatcher


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if self.given or dispatcher not in _KERNELS:
            return
        self.given = True
        if isinstance(dispatcher._cache, KernelCache):
            notices.info("Compiling this command for your machine. Later runs use the cache.")
        else:
            warn("every run compiles, since no cache folder can be written. Set NUMBA_CACHE_DIR to one that can")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


if hasattr(os, "register_at_fork"):  # a child that inherited the lock from another thread could never compile
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )
