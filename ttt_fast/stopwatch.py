"""Times one question, leaving out the time that it spends compiling kernels or loading them from the cache."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

_running: ContextVar["Stopwatch | None"] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """Runs inside a `with` block. Only the kernels that this block and its worker threads call can pause it."""

    def __enter__(self) -> Self:
        self._began = time.perf_counter()
        self.pauses: list[list[float]] = []  # when each began and ended
        self._token = _running.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _running.reset(self._token)

    def seconds(self) -> float:
        """So far. Pauses on different threads may overlap, and an overlap is left out only once."""
        counted, since, now = 0.0, self._began, time.perf_counter()
        for began, ended in sorted(self.pauses):
            counted += max(began - since, 0)
            since = max(since, ended)
        return counted + max(now - since, 0)


@contextmanager
def stopwatch_paused() -> Iterator[None]:
    pause = [time.perf_counter(), math.inf]
    if stopwatch := _running.get():
        stopwatch.pauses.append(pause)
    try:
        yield
    finally:
        pause[1] = time.perf_counter()
