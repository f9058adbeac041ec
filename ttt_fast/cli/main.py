"""The entry point. The command runs on its own thread, so that this one can answer Ctrl-C even while numba compiles."""

import gc
import os
import signal
import sys
import threading
from functools import partial
from typing import Any

from ttt_fast.interrupts import Unfinished, command_work


def _stop(work: Unfinished, number: int, frame: Any) -> None:
    """Exits at once. Every file is made in a stage, so nothing needs to finish: the stages are thrown away."""
    try:
        signal.signal(number, signal.SIG_IGN)
        show_cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # a progress bar hides it
        os.write(2, show_cursor + b"Interrupted\n")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the threads may complain that their files have gone
        work.abandon()
    finally:
        os._exit(128 + number)


def main() -> None:
    status, left_to_do = 1, Unfinished()

    def work() -> None:
        nonlocal status
        from ttt_fast.cli.app import run

        command_work.set(left_to_do)
        status = run(sys.argv[1:])

    gc.set_threshold(100_000)  # importing numba makes a great many objects, and none is garbage
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, partial(_stop, left_to_do))
    (worker := threading.Thread(target=work)).start()
    while worker.is_alive():
        worker.join(0.05)
    gc.freeze()  # or Python would look through them all once more, on its way out
    sys.exit(status)
