"""What the `ttt` command must tidy away if it is interrupted, since it exits without unwinding its threads."""

import os
import threading
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path


class Unfinished:
    def __init__(self) -> None:
        self.stages: set[Path] = set()  # the hidden folders in which files are being made
        self.uninterrupted = threading.Lock()  # held during a change that must not be left half made

    def abandon(self) -> None:
        """Removes the stages. The process must exit next."""
        import shutil

        self.uninterrupted.acquire()
        for stage in list(self.stages):
            with suppress(OSError):  # renamed first, so that no thread can add to it
                shutil.rmtree(stage.rename(stage.with_suffix(f".{os.getpid()}")))


command_work: ContextVar[Unfinished] = ContextVar("unfinished")


def unfinished() -> Unfinished:
    """The running command's record. A call from Python tidies up as its exception unwinds, so nobody reads its own."""
    return command_work.get(Unfinished())
