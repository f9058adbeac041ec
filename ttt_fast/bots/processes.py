"""Watches the processes in which bots run, and keeps those that are idle for the next question."""

import os
import signal
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from typing import Any, Generic, TypeVar

import psutil

from ttt_fast.bots.questions import DUE, BotError, Clock, new_clock, too_late
from ttt_fast.players.faults import Limits
from ttt_fast.runtime.forkserver import Child
from ttt_fast.runtime.interrupts import unfinished, when_question_ends
from ttt_fast.runtime.machine import free_memory
from ttt_fast.runtime.threads import Done, check_stop, in_background

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_WEIGHINGS, _SECONDS_TO_DIE = 0.01, 0.05, 0.5
_SHARE_OF_MEMORY = 0.25  # of what is free, for a bot whose faults are forfeits
_MOST_IDLE, _LEAST_FREE_BYTES = 128, 1 << 30
_FILES_FOR_A_PROCESS = 8  # it holds four open, and this leaves as many for other work


class BotProcess:
    """It has a session of its own, by which all that it starts can be found."""

    advice_when_late = advice_when_ended = ""
    seconds_to_exit = 0.5

    def __init__(self, child: Child, limits: Limits, clock: Clock = None) -> None:
        self._child, self._root, self._limits = child, psutil.Process(child.pid), limits
        self._input: Any = child.stdin
        self._output: Any = child.stdout
        self._clock, self._weighed = clock or new_clock(), time.monotonic()
        self._ending = ExitStack()
        self._ending.enter_context(unfinished().if_interrupted(self._kill))
        self.is_stopped = self.has_left_when_asked = False

    def has_exited(self) -> bool:
        try:
            return self._root.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _send(self, data: bytes) -> None:
        """If it has gone, its output will say so. Windows reports that as EINVAL, and not as a broken pipe."""
        with suppress(OSError, ValueError):
            self._input.write(data)
            self._input.flush()

    def watch(self, talk: Callable[[], Done], seconds: float, words: Callable[[], str], allowed: float = 0) -> Done:
        """What `talk` returns. If the process fails first, it is killed, and a BotError says why.

        Another thread talks, so that this one can give up whoever holds the pipes open. It has `allowed` seconds, if
        that is more than `seconds`, or as long as the process itself sets on the clock.
        """
        self._clock[DUE] = time.monotonic() + max(seconds, allowed)
        try:
            with unfinished().waiting(words):
                talking = in_background(talk)
                while wait([talking], _SECONDS_BETWEEN_LOOKS).not_done:
                    check_stop()
                    if self.has_exited() and wait([talking], _SECONDS_BETWEEN_LOOKS).not_done:
                        raise EOFError
                    if time.monotonic() > self._clock[DUE] and not talking.done():
                        raise too_late(seconds, self.advice_when_late, is_fatal=True)
                    if self._limits.forfeit and (held := self._bytes()) and held > (most := _most_bytes(held)):
                        raise BotError(f"took more than {most / 1e9:.2g} GB of memory", is_fatal=True)
                return talking.result()
        except EOFError:
            raise self._death() from None
        except BaseException as error:
            if getattr(error, "is_fatal", True):
                self.stop()
            raise

    def _bytes(self) -> int:
        """0 if it was weighed only a moment ago."""
        if time.monotonic() < self._weighed + _SECONDS_BETWEEN_WEIGHINGS:
            return 0
        self._weighed, held = time.monotonic(), 0
        with suppress(psutil.Error):
            held = sum(each.memory_info().rss for each in (self._root, *self._root.children(recursive=True)))
        return held

    def _death(self) -> BotError:
        has_exited, status = self._wait_for_exit(_SECONDS_TO_DIE), self.stop()
        what = f"exited with status {status}" if has_exited else "closed its output"
        if has_exited and status < 0:
            what = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return BotError(what, self.advice_when_ended, is_fatal=True)

    def _wait_for_exit(self, seconds: float) -> bool:
        due, pause = time.monotonic() + seconds, 1e-4
        while not self.has_exited() and time.monotonic() < due:
            time.sleep(pause := min(2 * pause, 0.002))
        return self.has_exited()

    def _kill(self) -> None:
        """The process and its descendants. Those whose parent has gone are known by their session."""
        family = [self._root]  # first, or it might go on when its child has gone
        if not self.has_exited():
            with suppress(psutil.Error):
                family.extend(self._root.children(recursive=True))
        for pid in psutil.pids() if os.name == "posix" else ():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._root.pid:
                    family.append(psutil.Process(pid))
        for process in family:
            with suppress(psutil.Error):
                process.kill()

    def stop(self, is_polite: bool = False) -> int:
        """Kills it, with all that it started. Gives its exit status. If polite, it is first asked to exit."""
        if not self.is_stopped:
            self.is_stopped = True
            with self._ending:
                try:
                    if is_polite:
                        self._ask_to_exit()
                        self.has_left_when_asked = self._wait_for_exit(self.seconds_to_exit)
                finally:
                    self._kill()
                    self._status = self._child.wait()
                    in_background(self._close_pipes)  # which waits for any thread that is still reading
                    self._tidy()
        return self._status

    def _ask_to_exit(self) -> None:
        with suppress(OSError):
            self._input.close()

    def _close_pipes(self) -> None:
        with suppress(OSError), self._output, self._input:
            pass

    def _tidy(self) -> None:
        """Once it has ended."""


def _most_bytes(held: int) -> float:
    return _SHARE_OF_MEMORY * (free_memory() + held)


Process = TypeVar("Process", bound=BotProcess)
_idle: dict[Any, object] = {}  # each process, with its pool's token, in the order in which they were last used


class Pool(Generic[Process]):
    """Keeps the processes that are given back, until the question ends."""

    def __init__(self, start: Callable[[], Process]) -> None:
        self._start, self._token = start, object()
        when_question_ends(weakref.finalize(self, _stop_idle, self._token))

    def take(self) -> Process:
        return self._idle_process() or self._new_process()

    def give_back(self, process: Process) -> None:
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
