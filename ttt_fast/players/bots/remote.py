"""Calls a user's function in worker processes, so that nothing it does by accident can harm the question."""

import hashlib
import io
import itertools
import math
import mmap
import os
import pickle
import socket
import sys
import tempfile
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.players.bots.answers import CLOCK_BYTES, INDEX, SLOWEST, TOTAL, BotError, Question, Reply, new_clock
from ttt_fast.players.bots.finding import BotName
from ttt_fast.players.bots.generators import Seeding
from ttt_fast.players.bots.processes import BotProcess, Pool
from ttt_fast.players.bots.worker import Loaded, Recipe, Surroundings
from ttt_fast.players.conduct import FORFEIT, Limits
from ttt_fast.runtime.forkserver import BOT_SERVER

_SECONDS_TO_COMPILE, _SECONDS_TO_EXIT, _SECONDS_TO_DIE = 120, 10, 0.5
_numbers = itertools.count()


class WorkerProcess(BotProcess):
    """It shares a file with the worker, which holds the clock and then the journal of answers."""

    def __init__(self, folder: str, limits: Limits) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._file.truncate(CLOCK_BYTES)
        ours, theirs = socket.socketpair()
        self._connection = Connection(ours.detach())
        with theirs, open(os.devnull, "r+b") as null:
            ends = enumerate((sys.__stdin__, sys.__stdout__, sys.__stderr__))
            standard = [number if stream and not limits.forfeit else null.fileno() for number, stream in ends]
            pid = BOT_SERVER.start([*standard, theirs.fileno(), self._file.fileno()])
        super().__init__(pid, new_clock(mmap.mmap(self._file.fileno(), CLOCK_BYTES)), limits)
        self._connection.send(Surroundings(folder, dict(os.environ), sys.path, sys.argv))
        self.bots: dict[int, Loaded] = {}

    def load(self, bot: int, recipe: Recipe, others: Collection[int]) -> None:
        self.bots = {other: loaded for other, loaded in self.bots.items() if other in others}
        loaded = self._load(recipe, self._limits.seconds_to_load, "load", bot, recipe, set(self.bots))
        if loaded.is_jit and recipe.one_by_one:
            self._load(recipe, _SECONDS_TO_COMPILE, "compile", bot, recipe.name)
        self.bots[bot] = loaded

    def _load(self, recipe: Recipe, seconds: float, *request: Any) -> Any:
        source = recipe.code.source if isinstance(recipe.code, BotName) else recipe.name
        reply = self.request(request, seconds, lambda: f"{source} to load")
        if isinstance(reply, BotError):
            cause = f"did not finish in {seconds:.3g} seconds" if reply.is_late else reply.what
            raise InputError(f"cannot load {source}: it {cause}")
        return reply

    def ask_each(self, bot: int, name: str, question: Question) -> Reply:
        if question.forgives:
            self._file.truncate(CLOCK_BYTES)
            self._file.seek(CLOCK_BYTES)
        words = self._waiting_on(name, question)
        reply = self.request(("ask_each", bot, question), question.seconds, words, self._limits.seconds_to_load)
        if isinstance(reply, Reply):
            return reply
        answers = self._journal if question.forgives else [FORFEIT] * int(self._clock[INDEX])
        if not (answers and isinstance(answers[-1], BotError) and answers[-1].is_late):
            answers.append(reply)
        return Reply(answers[: len(question.boards.split())], seconds=self._clock[TOTAL], slowest=self._clock[SLOWEST])

    def request(self, request: tuple[Any, ...], seconds: float, words: Callable[[], str], to_begin: float = 0) -> Any:
        """The reply, or else a BotError. `to_begin` is the time that it has until its first move starts the clock."""
        self._start_clock(max(seconds, to_begin))
        try:
            self._connection.send(request)
            reply = self._watch(self._connection.poll, seconds, words) or self._connection.recv()
        except (EOFError, ConnectionError):
            self._wait_for_exit(_SECONDS_TO_DIE)
            return self._death()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _let_exit(self) -> None:
        """So that a bot can flush its files, and run what it gave to `atexit`."""
        if not self._limits.forfeit:
            with suppress(OSError):
                self._connection.send(None)
            self._wait_for_exit(_SECONDS_TO_EXIT)

    def _reap(self) -> int:
        with self._connection, self._file:
            status = BOT_SERVER.reap(self._root.pid)
            self._file.seek(CLOCK_BYTES)
            written, self._journal = io.BytesIO(self._file.read()), list[Any]()
        with suppress(EOFError, pickle.UnpicklingError):  # the last may be cut short
            while True:
                self._journal.append(pickle.load(written))
        return status


class Workers:
    """Those of one run of a bot's file, which serve all the bots that share it."""

    def __init__(self, limits: Limits, seed: int, folder: str | None = None) -> None:
        self.limits, self.seed, self.folder = limits, seed, folder or os.getcwd()
        self.pool = Pool(partial(WorkerProcess, self.folder, limits))
        self.bots = weakref.WeakValueDictionary[int, RemoteHost]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, (self.limits, self.seed, self.folder)


class RemoteHost:
    """As a `Host`. It can be pickled, for a machine that has the same files at the same paths."""

    def __init__(self, name: str, code: BotName | bytes, workers: Workers) -> None:
        self._recipe, self._workers = Recipe(name, code, workers.seed, workers.limits.are_timed), workers
        self._enrol()
        self.loaded: Loaded = self._call(lambda process: process.bots[self._number])
        self.files = self.loaded.files

    @property
    def processes(self) -> Workers:
        return self._workers

    def _enrol(self) -> None:
        self._number = next(_numbers)
        self._workers.bots[self._number] = self

    def __getstate__(self) -> tuple[dict[str, Any], str | None]:
        return vars(self), self._digest()

    def __setstate__(self, state: tuple[dict[str, Any], str | None]) -> None:
        vars(self).update(state[0])
        if not os.path.isdir(self._workers.folder) or self._digest() != state[1]:
            raise InputError(
                f"a worker does not have the bot {self._recipe.name}: --cluster needs the same files on every "
                f"machine, at the same paths, and the folder {self._workers.folder}"
            )
        self._enrol()

    def _digest(self) -> str | None:
        with suppress(OSError):
            code = self._recipe.code
            files = self.files if isinstance(code, BotName) and code.is_file else []
            return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
        return None

    def _call(self, ask: Callable[[WorkerProcess], Any]) -> Any:
        with self._workers.pool.lent() as process:
            if self._number not in process.bots:
                process.load(self._number, self._recipe, set(self._workers.bots))
            return ask(process)

    def _request(self, method: str, *arguments: Any) -> Any:
        request, words = (method, self._number, *arguments), f"the bot {self._recipe.name}"
        return self._call(lambda process: process.request(request, math.inf, lambda: words))

    def ask_each(self, question: Question) -> Reply:
        return self._call(lambda process: process.ask_each(self._number, self._recipe.name, question))

    def ask_batch(self, grids: Any, seeding: Seeding) -> Reply:
        reply = self._request("ask_batch", grids, seeding)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def find_generators(self) -> int:
        reply = self._request("find_generators")
        if isinstance(reply, BotError):
            raise InputError(f"the bot {self._recipe.name} {reply.what}")
        return int(reply)
