"""The entry point. The command runs on its own thread, so that this one can answer Ctrl-C even while numba compiles."""

import gc
import os
import signal
import sys
import threading
from typing import Any


def _stop(number: int, frame: Any) -> None:
    """Every file is staged, so nothing needs to finish: it is enough to throw the stages away."""
    try:
        signal.signal(number, signal.SIG_IGN)
        os.write(
            2, b"\x1b[?25h\nInterrupted\n" if os.isatty(2) else b"Interrupted\n"
        )  # a progress bar hides the cursor
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the threads may complain of what is taken from them
        if abandon_stages := getattr(sys.modules.get("ttt_fast.storage.staging"), "abandon_stages", None):
            abandon_stages()
    finally:
        os._exit(128 + number)


def main() -> None:
    status = 1

    def work() -> None:
        nonlocal status
        from ttt_fast.cli.app import run

        status = run(sys.argv[1:])

    gc.set_threshold(100_000)  # importing numba makes a great many objects, and none is garbage
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    (worker := threading.Thread(target=work)).start()
    while worker.is_alive():
        worker.join(0.05)
    gc.freeze()  # or Python would look through them all once more, on its way out
    sys.exit(status)
