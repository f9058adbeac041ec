"""Ends the process on a signal that Python cannot answer, because a bot is in a long C call that holds the GIL."""

import threading

import numpy as np
from numba import types
from numpy.typing import NDArray

from ttt_fast.kernels.base.jit import kernel

_INT, _SIZE = types.int32, types.intp
_read, _write = (types.ExternalFunction(name, _SIZE(_INT, _SIZE, _SIZE)) for name in ("read", "write"))
_usleep, _exit = types.ExternalFunction("usleep", _INT(_INT)), types.ExternalFunction("_exit", types.none(_INT))
_GRACE_MICROSECONDS = 400_000


@kernel
def _watch(signals: int, number: NDArray[np.uint8], answered: NDArray[np.uint8], message: NDArray[np.uint8]) -> None:
    if _read(signals, number.ctypes.data, 1) == 1:
        _usleep(_GRACE_MICROSECONDS)
        if not answered[0]:
            _write(2, message.ctypes.data, len(message))
            _exit(128 + number[0])


def start_watchdog(signals: int, answered: bytearray, message: bytes) -> None:
    """Waits, without the GIL, for a signal's number on the pipe `signals`. Python's handler sets answered[0]."""
    arrays = [np.frombuffer(each, np.uint8) for each in (bytearray(1), answered, bytearray(message))]
    _watch(-1, *arrays)  # returns at once, so the kernel is ready before any bot runs
    threading.Thread(target=_watch, args=(signals, *arrays), daemon=True).start()
