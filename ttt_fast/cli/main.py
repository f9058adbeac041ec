"""The entry point. The command runs on its own thread, so that this one can answer Ctrl-C even while numba compiles."""

import gc
import os
import signal
import sys
import threading
from typing import Any

from ttt_fast.interrupts import Unfinished, command_work

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Stopper:
    """Exits at once on a signal. Every file is made in a stage, so it is enough to throw the stages away."""

    def __init__(self) -> None:
        self.unfinished = Unfinished()
        self._answered = bytearray(1)
        show_cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # a progress bar hides it
        self._message = show_cursor + b"Interrupted\n"
        for number in _SIGNALS:
            signal.signal(number, self._stop)
        if os.name == "posix":
            self._signals, written = os.pipe()
            os.set_blocking(written, False)
            signal.set_wakeup_fd(written)
            os.register_at_fork(after_in_child=self._leave_signals_alone)

    def watch_bots(self) -> None:
        if os.name == "posix":
            from ttt_fast.kernels.base.watchdog import start_watchdog

            start_watchdog(self._signals, self._answered, self._message)

    def _stop(self, number: int, frame: Any) -> None:
        try:
            self._answered[0] = True
            signal.signal(number, signal.SIG_IGN)
            os.write(2, self._message)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the threads may complain that their files have gone
            self.unfinished.abandon()
        finally:
            os._exit(128 + number)

    @staticmethod
    def _leave_signals_alone() -> None:
        """A bot may fork, and a signal to its child is not meant for this command."""
        signal.set_wakeup_fd(-1)
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)


def main() -> None:
    status = 1
    stopper = _Stopper()

    def work() -> None:
        nonlocal status
        from ttt_fast.cli.app import run

        command_work.set(stopper.unfinished)
        if any(".py:" in argument for argument in sys.argv[1:]):
            stopper.watch_bots()
        status = run(sys.argv[1:])

    gc.set_threshold(100_000)  # importing numba makes a great many objects, and none is garbage
    worker = threading.Thread(target=work)
    worker.start()
    while worker.is_alive():
        worker.join(0.05)
    gc.freeze()  # or Python would look through them all once more, on its way out
    sys.exit(status)
