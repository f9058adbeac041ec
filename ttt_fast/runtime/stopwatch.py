"""Times one question, leaving out the time that it spends compiling kernels or loading them from the cache."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter as now
from typing import Self

from ttt_fast.runtime.context import changed, current


class Stopwatch:
    """Runs inside a `with` block. Only the kernels that this block and its worker threads call can pause it."""

    def __init__(self, allowed: float = math.inf) -> None:
        self.allowed = allowed  # seconds

    def is_over(self) -> bool:
        return self.seconds() > self.allowed

    def __enter__(self) -> Self:
        self._began = now()
        self.pauses: list[list[float]] = []  # when each began and ended
        self._running = changed(stopwatches=(*current().stopwatches, self))
        self._running.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._running.__exit__(None, None, None)

    def seconds(self) -> float:
        """So far. Pauses on different threads may overlap, and an overlap is left out only once."""
        counted, since = 0.0, self._began
        for began, ended in sorted(self.pauses):
            counted += max(began - since, 0)
            since = max(since, ended)
        return counted + max(now() - since, 0)


@contextmanager
def stopwatch_paused() -> Iterator[None]:
    pause = [now(), math.inf]
    for stopwatch in current().stopwatches:
        stopwatch.pauses.append(pause)
    try:
        yield
    finally:
        pause[1] = now()
