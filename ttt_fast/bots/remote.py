"""Calls a user's function in worker processes, so that nothing it does by accident can harm the question."""

import hashlib
import io
import itertools
import math
import mmap
import os
import pickle
import sys
import tempfile
import weakref
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ttt_fast.bots import WORKER
from ttt_fast.bots.batches import BatchQuestion
from ttt_fast.bots.finding import BotName
from ttt_fast.bots.processes import BotProcess, Pool
from ttt_fast.bots.questions import (
    CHANGES,
    CLOCK_BYTES,
    INDEX,
    Asked,
    BotError,
    Question,
    Reply,
    Runner,
    new_clock,
    reply_of,
)
from ttt_fast.bots.worker import BotSpec, CallerEnvironment, Loaded
from ttt_fast.errors import InputError, seconds_text
from ttt_fast.game import Position
from ttt_fast.players.faults import FORFEIT, Limits
from ttt_fast.runtime.forkserver import start_worker

_SECONDS_TO_COMPILE, _SECONDS_TO_EXIT = 120, 10
_numbers = itertools.count()


class WorkerProcess(BotProcess):
    """It shares a file with the worker, which holds the clock and then the journal of answers."""

    def __init__(self, folder: str, limits: Limits) -> None:
        descriptor, self._path = tempfile.mkstemp()
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._journal_start = self._file.truncate(CLOCK_BYTES)
        process = start_worker(WORKER, is_silent=limits.forfeit)
        super().__init__(process, limits, new_clock(mmap.mmap(descriptor, CLOCK_BYTES)))
        self._send(pickle.dumps(CallerEnvironment(folder, dict(os.environ), sys.path, sys.argv, self._path)))
        self.seconds_to_exit = 0 if limits.forfeit else _SECONDS_TO_EXIT  # to flush its files, and run its `atexit`
        self.bots: dict[int, Loaded] = {}

    def load(self, bot: int, spec: BotSpec, others: Collection[int]) -> None:
        self.bots = {other: loaded for other, loaded in self.bots.items() if other in others}
        loaded = self._load(spec, self._limits.seconds_to_load, "load", bot, spec, set(self.bots))
        if loaded.is_jit and spec.one_by_one:
            self._load(spec, _SECONDS_TO_COMPILE, "compile", bot)
        self.bots[bot] = loaded

    def _load(self, spec: BotSpec, seconds: float, *request: Any) -> Any:
        source = spec.code.source if isinstance(spec.code, BotName) else spec.name
        reply = self.request(request, seconds, lambda: f"{source} to load")
        if isinstance(reply, BotError):
            cause = f"did not finish in {seconds_text(seconds)}" if reply.is_late else reply.what
            raise InputError(f"cannot load {source}: it {cause}")
        return reply

    def ask(self, bot: int, name: str, question: Question) -> Reply:
        def words() -> str:
            board = Position.from_flat(question.game, question.boards[int(self._clock[INDEX])].decode())
            return f"the bot {name} to move on the board {board}"

        self._clock[INDEX], self._journal_start = 0, self._file.seek(0, os.SEEK_END)
        reply = self.request(("ask", bot, question), question.seconds, words, self._limits.seconds_to_load)
        if isinstance(reply, Reply):
            return reply
        answers = self._journal if question.forgives else [FORFEIT] * int(self._clock[INDEX])
        if not (answers and isinstance(answers[-1], BotError) and answers[-1].is_late):
            answers.append(reply)
        return reply_of(answers[: len(question.boards)], self._clock)

    def request(self, request: tuple[Any, ...], seconds: float, words: Callable[[], str], to_begin: float = 0) -> Any:
        """The reply, or else a BotError. `to_begin` is the time that it has until its first move starts the clock."""

        def talk() -> Any:
            self._send(pickle.dumps(request))
            with suppress(pickle.UnpicklingError):
                return pickle.load(self._output)
            raise EOFError

        try:
            reply = self.watch(talk, seconds, words, to_begin)
        except BotError as fault:
            return fault
        if isinstance(reply, InputError):
            raise reply
        with suppress(OSError):  # Windows cuts no file that is mapped
            self._file.truncate(CLOCK_BYTES)
        return reply

    def _tidy(self) -> None:
        self._clock = new_clock(bytearray(self._clock))  # the mapping holds a file open
        with self._file:
            self._file.seek(self._journal_start)
            written, self._journal = io.BytesIO(self._file.read()), list[Any]()
        with suppress(OSError):
            os.remove(self._path)
        with suppress(EOFError, pickle.UnpicklingError):  # the last may be cut short
            while True:
                self._journal.append(pickle.load(written))


class WorkerPool(Pool[WorkerProcess]):
    """The workers of one file, which serve all the bots that differ only in their arguments."""

    def __init__(self, limits: Limits, seed: int, folder: str | None = None) -> None:
        self.limits, self.seed, self.folder = limits, seed, folder or os.getcwd()
        super().__init__(partial(WorkerProcess, self.folder, limits))
        self.bots = weakref.WeakValueDictionary[int, WorkerRunner]()

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerPool, (self.limits, self.seed, self.folder)


class WorkerRunner(Runner):
    travels = True

    def __init__(self, name: str, code: BotName | bytes, pool: WorkerPool, is_renewable: bool = True) -> None:
        self.spec = BotSpec(name, code, pool.seed, pool.limits.are_timed, is_renewable)
        self.processes = self.pool = pool
        self.is_renewable = self.is_thread_safe = is_renewable
        self.most_copies = self.most_copies if is_renewable else 1
        self._enrol()
        with closing(self.session()) as session:
            self.loaded = session.process().bots[self.number]
        self.files, self.traits = self.loaded.files, self.loaded.traits

    def _enrol(self) -> None:
        self.number = next(_numbers)
        self.pool.bots[self.number] = self

    def __getstate__(self) -> tuple[dict[str, Any], str | None]:
        return vars(self), self._digest()

    def __setstate__(self, state: tuple[dict[str, Any], str | None]) -> None:
        vars(self).update(state[0])
        if not os.path.isdir(self.pool.folder) or self._digest() != state[1]:
            raise InputError(
                f"a worker does not have the bot {self.spec.name}: --cluster needs the same files on every "
                f"machine, at the same paths, and the folder {self.pool.folder}"
            )
        self._enrol()

    def _digest(self) -> str | None:
        with suppress(OSError):
            code = self.spec.code
            files = self.files if isinstance(code, BotName) and code.is_file else []
            return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
        return None

    def session(self) -> "WorkerSession":
        return WorkerSession(self)

    def request(self, method: str, *arguments: Any) -> Any:
        with closing(self.session()) as session:
            words = f"the bot {self.spec.name}"
            return session.process().request((method, self.number, *arguments), math.inf, lambda: words)

    def ask_batch(self, question: BatchQuestion) -> Reply:
        reply = self.request("ask_batch", question)
        return reply if isinstance(reply, Reply) else Reply(reply)


class WorkerSession:
    """It holds one worker, since that has its games' copies."""

    def __init__(self, runner: WorkerRunner) -> None:
        self._runner, self._has_copies = runner, False
        self._process: WorkerProcess | None = None

    def process(self) -> WorkerProcess:
        runner = self._runner
        if not self._process or self._process.is_stopped:
            self._process = runner.pool.take()
        if runner.number not in self._process.bots:
            self._process.load(runner.number, runner.spec, set(runner.pool.bots))
        return self._process

    def ask(self, question: Question) -> Reply:
        self._has_copies |= question.how is not Asked.BY_BOARD and bool(question.traits & CHANGES)
        return self.process().ask(self._runner.number, self._runner.spec.name, question)

    def close(self) -> None:
        if process := self._process:
            if self._has_copies and not process.is_stopped:
                seconds, words = process._limits.seconds_to_load, f"the bot {self._runner.spec.name}"
                process.request(("end_games", self._runner.number), seconds, lambda: words)
            self._runner.pool.give_back(process)
        self._process = None
