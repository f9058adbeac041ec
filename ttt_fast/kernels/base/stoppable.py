"""Runs a long kernel so that Ctrl-C is still answered."""

from collections.abc import Callable
from concurrent.futures import wait
from contextvars import copy_context
from functools import partial

from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.runtime.threads import Done, check_stop, in_background

_SECONDS_BETWEEN_LOOKS = 0.02


def stoppable(call: Callable[[Pointer], Done]) -> Done:
    """Runs call(flag) on another thread, so that this one can answer Ctrl-C.

    Python cannot interrupt a kernel, so the call must end by itself once flag[0] is set.
    """
    flag = zeros(1)
    try:
        future = in_background(partial(copy_context().run, call, flag))
        while wait([future], _SECONDS_BETWEEN_LOOKS).not_done:
            check_stop()
        if (error := future.exception()) and not isinstance(error, Exception):  # a compiled bot's, and no Ctrl-C
            raise RuntimeError(type(error).__name__)
        return future.result()
    finally:
        flag.array[0] = 1
