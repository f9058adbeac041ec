"""The entry point. The command runs on its own thread, so that this one can answer Ctrl-C even while numba compiles."""

import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

from ttt_fast.bots import prepare_workers
from ttt_fast.errors import printable
from ttt_fast.runtime.context import changed
from ttt_fast.runtime.interrupts import Unfinished


class _Stopper:
    """Exits at once on a signal. Every file is made in a stage, so it is enough to throw the stages away."""

    def __init__(self) -> None:
        self.unfinished = Unfinished()
        self._show_cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # a progress bar hides it
        self._signals = [signal.SIGINT, signal.SIGTERM]
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
            self._signals.append(signal.SIGHUP)
        for number in self._signals:
            signal.signal(number, self._stop)

    def _stop(self, number: int, frame: Any) -> None:
        try:
            for each in self._signals:
                signal.signal(each, signal.SIG_IGN)
            waited_for = "\nIt was also waiting for ".join(self.unfinished.longest_waits())
            message = f"Interrupted while waiting for {waited_for}" if waited_for else "Interrupted"
            with suppress(OSError):  # the terminal may have gone
                os.write(2, self._show_cursor + f"{printable(message)}\n".encode())
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the threads may complain that their files have gone
            self.unfinished.abandon()
        finally:
            os._exit(128 + number)


def main() -> None:
    status = 1
    stopper = _Stopper()

    def work() -> None:
        nonlocal status
        if any(".py" in argument for argument in sys.argv[1:]):
            prepare_workers()  # on another core, while this one imports numba
        from ttt_fast.cli.app import run

        with changed(unfinished=stopper.unfinished):
            status = run(sys.argv[1:])

    gc.set_threshold(100_000)  # importing numba makes a great many objects, and none is garbage
    worker = threading.Thread(target=work)
    worker.start()
    while worker.is_alive():
        worker.join(0.05)
    gc.freeze()  # or Python would look through them all once more, on its way out
    sys.exit(status)
