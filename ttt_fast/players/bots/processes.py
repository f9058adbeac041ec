"""Watches the processes in which bots run, and keeps those that are idle for the next question."""

import os
import signal
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, Generic, TypeVar

import psutil

from ttt_fast.game import Position
from ttt_fast.interrupts import unfinished, when_question_ends
from ttt_fast.players.bots.answers import DUE, INDEX, SLOWEST, TOTAL, BotError, Clock, Question, too_late
from ttt_fast.players.conduct import Limits
from ttt_fast.runtime.machine import free_memory
from ttt_fast.runtime.threads import check_stop

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_WEIGHINGS = 0.01, 0.05
_SHARE_OF_MEMORY = 0.25  # of what is free, for a bot whose faults are forfeits
_MOST_IDLE, _LEAST_FREE_BYTES = 128, 1 << 30
_FILES_FOR_A_PROCESS = 6  # it holds three open, and this leaves as many for other work


class BotProcess(ABC):
    """It has a session of its own, by which all that it starts can be found."""

    advice_when_late = ""

    def __init__(self, pid: int, clock: Clock, limits: Limits) -> None:
        self._root, self._clock, self._limits = psutil.Process(pid), clock, limits
        self._most_bytes = _SHARE_OF_MEMORY * free_memory() if limits.forfeit else None
        self._weighed = time.monotonic()
        self._ending = ExitStack()
        self._ending.enter_context(unfinished().if_interrupted(self._kill))
        self.is_stopped = False

    def has_exited(self) -> bool:
        try:
            return self._root.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _start_clock(self, seconds: float) -> None:
        self._clock[DUE] = time.monotonic() + seconds
        self._clock[INDEX] = self._clock[TOTAL] = self._clock[SLOWEST] = 0

    def _waiting_on(self, name: str, question: Question) -> Callable[[], str]:
        def words() -> str:
            board = Position.from_flat(question.game, question.boards.split()[int(self._clock[INDEX])])
            return f"the bot {name} to move on the board {board}"

        return words

    def _watch(self, wait: Callable[[float], bool], seconds: float, words: Callable[[], str]) -> BotError | None:
        """Until `wait(a moment)` says that the reply has come. If it fails first, it is killed, and this says why."""
        with unfinished().waiting(words):
            while not wait(_SECONDS_BETWEEN_LOOKS):
                check_stop()
                if self.has_exited():
                    return None if wait(_SECONDS_BETWEEN_LOOKS) else self._death()
                if time.monotonic() > self._clock[DUE]:
                    self.stop()
                    return too_late(seconds, self.advice_when_late, is_fatal=True)
                if self._most_bytes and self._bytes() > self._most_bytes:
                    self.stop()
                    return BotError(f"took more than {self._most_bytes / 1e9:.2g} GB of memory", is_fatal=True)
        return None

    def _bytes(self) -> int:
        """0 if it was weighed only a moment ago."""
        if time.monotonic() < self._weighed + _SECONDS_BETWEEN_WEIGHINGS:
            return 0
        self._weighed, held = time.monotonic(), 0
        with suppress(psutil.Error):
            held = sum(each.memory_info().rss for each in (self._root, *self._root.children(recursive=True)))
        return held

    def _death(self, advice: str = "") -> BotError:
        status = self.stop()
        if status >= 0:
            return BotError(f"exited with status {status}", advice, is_fatal=True)
        return BotError(f"was killed by signal {-status} ({signal.strsignal(-status)})", advice, is_fatal=True)

    def _wait_for_exit(self, seconds: float) -> bool:
        due = time.monotonic() + seconds
        while not self.has_exited() and time.monotonic() < due:
            time.sleep(0.001)
        return self.has_exited()

    def _family(self) -> set[psutil.Process]:
        """The process and its descendants. Those whose parent has gone are known by their session."""
        family = {self._root}
        if not self.has_exited():
            with suppress(psutil.Error):
                family.update(self._root.children(recursive=True))
        for pid in psutil.pids() if os.name == "posix" else ():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._root.pid:
                    family.add(psutil.Process(pid))
        return family

    def _kill(self, earlier_family: Iterable[psutil.Process] = ()) -> None:
        for process in self._family().union(earlier_family):
            with suppress(psutil.Error):
                process.kill()

    def stop(self, is_polite: bool = False) -> int:
        """Kills it, with all that it started. Gives its exit status. If polite, it is first asked to exit."""
        if not self.is_stopped:
            self.is_stopped, family = True, self._family() if is_polite else ()
            with self._ending:
                try:
                    if is_polite:
                        self._let_exit()
                finally:
                    self._kill(family)
                    self._status = self._reap()
        return self._status

    @abstractmethod
    def _let_exit(self) -> None:
        """Asks it to exit, and waits a little."""

    @abstractmethod
    def _reap(self) -> int:
        """Once it has been killed."""


Process = TypeVar("Process", bound=BotProcess)
_idle: dict[Any, object] = {}  # each process, with its pool's token, in the order in which they were last used


class Pool(Generic[Process]):
    """A process for each thread that asks at one time, or one alone for all. They end with the question."""

    def __init__(self, start: Callable[[], Process], is_single: bool = False) -> None:
        self._start, self._token = start, object()
        self._turn = threading.Lock() if is_single else nullcontext()
        when_question_ends(weakref.finalize(self, _stop_idle, self._token))

    @contextmanager
    def lent(self) -> Iterator[Process]:
        with self._turn:
            process = self._idle_process() or self._new_process()
            try:
                yield process
            except BaseException:  # it may be in the middle of a question
                process.stop()
                raise
            if not process.is_stopped:
                _idle[process] = self._token

    def _idle_process(self) -> Process | None:
        for process in _taken(lambda token: token is self._token, latest_first=True):
            if not process.has_exited():
                return process
            process.stop()
        return None

    def _new_process(self) -> Process:
        """A large field has more bots than can all be kept."""
        most_files = os.sysconf("SC_OPEN_MAX") if os.name == "posix" else -1  # which means no limit
        most = min(_MOST_IDLE, most_files // _FILES_FOR_A_PROCESS) if most_files > 0 else _MOST_IDLE
        if len(_idle) >= most or (len(_idle) > 1 and free_memory() < _LEAST_FREE_BYTES):
            for oldest in _taken(lambda token: True):
                oldest.stop(is_polite=True)
                break
        return self._start()


def _taken(is_wanted: Callable[[object], bool], latest_first: bool = False) -> Iterator[Any]:
    """Takes idle processes, one as each is asked for. No other thread gets the same."""
    items = list(_idle.copy().items())
    for process, token in reversed(items) if latest_first else items:
        if is_wanted(token) and _idle.pop(process, None):
            yield process


def _stop_idle(own: object) -> None:
    with ExitStack() as stops:
        for process in _taken(lambda token: token is own):
            stops.callback(process.stop, is_polite=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
