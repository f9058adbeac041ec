"""Stops a kernel that may run for long. Python cannot interrupt compiled code, so the kernel watches a flag."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from ttt_fast.kernels.base.pointers import Pointer

Done = TypeVar("Done")
_SECONDS_BETWEEN_LOOKS = 0.02
_reasons: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("reasons to stop", default=())


class StoppedError(Exception):
    """The work is no longer wanted."""


@contextmanager
def stopping_when(is_time: Callable[[], bool]) -> Iterator[None]:
    """Once `is_time()` holds, `stoppable` raises StoppedError in this block, and in any copy of its context."""
    token = _reasons.set((*_reasons.get(), is_time))
    try:
        yield
    finally:
        _reasons.reset(token)


def stoppable(call: "Callable[[Pointer], Done]") -> Done:
    """Runs call(flag) on another thread, so that this one can answer Ctrl-C. The call must end once flag[0] is set."""
    from ttt_fast.kernels.base.pointers import zeros  # imports numba, which reading our own files does not need

    flag, helper = zeros(1), ThreadPoolExecutor(1)
    try:
        future = helper.submit(copy_context().run, call, flag)
        while wait([future], _SECONDS_BETWEEN_LOOKS).not_done:
            if any(is_time() for is_time in _reasons.get()):
                raise StoppedError
        return future.result()
    finally:
        flag.array[0] = 1
        helper.shutdown(wait=False)
