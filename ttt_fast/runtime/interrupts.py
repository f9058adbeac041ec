"""What must be tidied away when a question ends, or when a signal ends the `ttt` command without unwinding it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ttt_fast.runtime.context import changed, current


class Unfinished:
    def __init__(self) -> None:
        self.uninterrupted = threading.Lock()  # held during a change that must not be left half made
        self.show: Callable[[Any], object] = lambda result: None  # prints a result that a tidy-up has saved
        self._tidy_ups: list[Callable[[], object]] = []
        self._waits: list[Callable[[], str]] = []

    @contextmanager
    def waiting(self, for_what: Callable[[], str]) -> Iterator[None]:
        self._waits.append(for_what)
        try:
            yield
        finally:
            self._waits.remove(for_what)

    def longest_waits(self) -> list[str]:
        """What the command is waiting for, in words: the whole work perhaps, and then a bot within it."""
        return list(filter(None, (for_what() for for_what in self._waits[:])))[:2]

    @contextmanager
    def if_interrupted(self, tidy_up: Callable[[], object]) -> Iterator[None]:
        self._tidy_ups.append(tidy_up)
        try:
            yield
        finally:
            self._tidy_ups.remove(tidy_up)

    def abandon(self) -> None:
        """The process must exit next."""
        self.uninterrupted.acquire()
        for tidy_up in self._tidy_ups[::-1]:
            with suppress(OSError):
                tidy_up()


def unfinished() -> Unfinished:
    """The running command's record. A call from Python tidies up as its exception unwinds, so nobody reads its own."""
    return current().unfinished or Unfinished()


@contextmanager
def saving_if_interrupted(work: str, so_far: Callable[[], str], save: Callable[[], object]) -> Iterator[None]:
    """Tells what `so_far` says, unless that is empty, and saves.

    `save` may give a result. The command shows that, and ends without an exception. A call from Python gets the
    KeyboardInterrupt, with that as its `result`.
    """
    command = unfinished()
    with (
        command.waiting(lambda: (words := so_far()) and f"{work} to end. {words}"),
        command.if_interrupted(lambda: (result := save()) and command.show(result)),
    ):
        try:
            yield
        except KeyboardInterrupt as interrupt:
            if words := so_far():
                interrupt.add_note(words)
            vars(interrupt)["result"] = save()
            raise
        finally:
            with command.uninterrupted:  # a signal ends the bots first, and their error must not discard the file
                pass


@contextmanager
def one_question() -> Iterator[ExitStack]:
    """Decorates a question. However it ends, the processes of its players are stopped."""
    with ExitStack() as tidy_ups, changed(at_the_end=tidy_ups):
        yield tidy_ups


def when_question_ends(tidy_up: Callable[[], object]) -> None:
    (current().at_the_end or ExitStack()).callback(tidy_up)
