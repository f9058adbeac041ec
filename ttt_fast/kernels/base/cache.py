"""Keeps compiled kernels on disk. Any fault here costs a compile, and never the command.

numba's own store fails on a damaged file, needs a lock around its index, and notices a change only in the kernel's
own source file. This one has no index. It keeps one checksummed file for each compilation, named by a hash of all
that went into it.
"""

import hashlib
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

from ttt_fast.build import source_hash

_SOURCES = source_hash("kernels", "rules", "game")


class _Store:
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
