"""Times one question, leaving out the time that it spends compiling kernels or loading them from the cache."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

_running: ContextVar["Stopwatch | None"] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """Runs inside a `with` block. Only the kernels that this block and its worker threads call can pause it."""

    def __enter__(self) -> Self:
        self._began, self.pauses = time.perf_counter(), list[tuple[float, float]]()
        self._token = _running.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _running.reset(self._token)

    def seconds(self) -> float:
        """So far. Pauses on different threads may overlap, and an overlap is left out only once."""
        counted, since = 0.0, self._began
        for began, ended in sorted(self.pauses):
            counted += max(began - since, 0)
            since = max(since, ended)
        return counted + time.perf_counter() - since


@contextmanager
def stopwatch_paused() -> Iterator[None]:
    began = time.perf_counter()
    try:
        yield
    finally:
        if stopwatch := _running.get():
            stopwatch.pauses.append((began, time.perf_counter()))
