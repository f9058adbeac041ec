"""A fork of a worker: a copy of a bot just as it now is, in about a millisecond, however long it took to get there."""

import os
import random
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from ttt_fast.runtime import forkserver

SECONDS_A_FORK = 0.003  # about, with its end


def can_fork() -> bool:
    """A fork has none of the other threads, and a library that is waiting for them would hang."""
    return forkserver.CAN_FORK and psutil.Process().num_threads() == 1


class Fork:
    """Calls `serve` in the fork. If that crashes, this process ends in the same way, for its caller to see."""

    def __init__(self, serve: Callable[..., Any]) -> None:
        self._connection, theirs = Pipe()
        state, self._pid = random.getstate(), os.fork()
        if not self._pid:
            try:
                random.setstate(state)  # which Python seeds anew in a fork
                self._connection.close()
                while True:
                    reply = serve(*theirs.recv())
                    sys.stdout.flush()
                    theirs.send(reply)
            finally:
                os._exit(1)
        theirs.close()

    def __call__(self, *arguments: Any) -> Any:
        with suppress(EOFError, ConnectionError):
            self._connection.send(arguments)
            return self._connection.recv()
        status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        if status < 0:
            os.kill(os.getpid(), -status)
        os._exit(abs(status))

    def close(self) -> None:
        self._connection.close()
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
