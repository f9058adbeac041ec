"""What runs in a worker: a process that holds one bot's file, and answers for it. It imports no numba of its own."""

import gc
import inspect
import mmap
import os
import pickle
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ttt_fast.bots.batches import BatchCaller, BatchQuestion, ask_about_one
from ttt_fast.bots.finding import BotName
from ttt_fast.bots.generators import DrawWatcher, noting_entropy, seed_shared
from ttt_fast.bots.marks import is_batch, is_jit
from ttt_fast.bots.python_copies import PythonCopy, WorkerCopies
from ttt_fast.bots.questions import CLOCK_BYTES, Question, Reply, new_clock
from ttt_fast.bots.source import Modules, Source, blaming, describe, files_of
from ttt_fast.errors import InputError


class CallerEnvironment(NamedTuple):
    """The caller's, which may have changed since the fork server began."""

    folder: str
    environment: dict[str, str]
    path: list[str]
    arguments: list[str]
    shared_file: str  # for the clock, and then the journal


class BotSpec(NamedTuple):
    """How to make a bot."""

    name: str
    code: BotName | bytes  # or a pickled function, or a pickled maker of instances
    seed: int  # for what it draws while it is first loaded, so that this is the same in each of its workers
    one_by_one: bool  # whether a batch or compiled bot is to be asked as a function of one board
    is_renewable: bool = True


class Loaded(NamedTuple):
    files: list[Path]
    traits: int
    is_batch: bool
    is_jit: bool


class Worker:
    """Each public method is a request. A bot is known by a number."""

    def __init__(self, journal: int) -> None:
        self._journal, self._clock = journal, new_clock(mmap.mmap(journal, CLOCK_BYTES))
        self._source, self._bots = Source(), dict[int, WorkerCopies]()
        self._unpickled: Any = None
        self._loaded = list[ModuleType]()  # by the latest copy
        self._run: tuple[list[ModuleType], Modules, WorkerCopies] | None = None  # with the bot that watches it

    def load(self, bot: int, spec: BotSpec, others: Collection[int]) -> Loaded:
        """All but the `others` are forgotten."""
        self._bots = {number: copies for number, copies in self._bots.items() if number in others}
        make = partial(self._new_copy, spec)
        seed_shared(spec.seed)
        used, common = DrawWatcher().traits, make(may_share=True)
        function, traits = common.function, 0
        keeps_promise = is_batch(function) or is_jit(function)
        if used() and spec.is_renewable and not keeps_promise:  # but a library draws only when first imported
            used, common = DrawWatcher().traits, make()
            traits = used()
        if spec.one_by_one and is_batch(function):
            common.function = partial(ask_about_one, function)
        renew = make if spec.is_renewable else None
        copies = self._bots[bot] = WorkerCopies(spec.name, self._source, common, renew, self._clock, traits)
        if keeps_promise:
            copies.trust_promise()
        is_plain = inspect.isfunction(getattr(function, "func", function)) and not traits
        self._run = (self._loaded, common.modules, copies) if is_plain else None
        gc.freeze()  # so that collecting dropped copies does not look through the libraries
        return Loaded(files_of(common.modules), copies.traits, is_batch(function), is_jit(function))

    def _new_copy(self, spec: BotSpec, may_share: bool = False) -> PythonCopy:
        """Functions that differ only in their arguments may share a run of their file that nothing has changed."""
        if not isinstance(spec.code, BotName):
            with blaming(lambda error: InputError(f"cannot load {spec.name}: {describe(error)}")):
                self._unpickled = self._unpickled or pickle.loads(spec.code)
            return PythonCopy(self._unpickled() if spec.is_renewable else self._unpickled)
        if may_share and self._run and not spec.code.adapter and self._run[2].is_untouched():
            self._loaded, modules, _ = self._run
            self._source.activate(modules)
        else:
            self._loaded, modules = self._source.load(spec.code.sources, spec.code.rivals)
        return PythonCopy(spec.code.function_in(self._loaded), modules)

    def jit_function(self, bot: int) -> bytes:
        """Pickled, so that it needs none of the bot's files."""
        from ttt_fast.bots.jit_bot import JitFunction  # imports numba

        function = JitFunction(self._bots[bot].name, self._bots[bot].common.function)
        self._source.activate(Modules())
        return pickle.dumps(function)

    def compile(self, bot: int) -> None:
        from ttt_fast.bots.jit_bot import JitFunction, of_one_board  # imports numba

        common = self._bots[bot].common
        common.function = of_one_board(JitFunction(self._bots[bot].name, common.function))

    def ask(self, bot: int, question: Question) -> Reply:
        return self._bots[bot].ask(question, self._journal if question.forgives else None)

    def end_games(self, bot: int) -> None:
        self._bots[bot].close()
        gc.collect()

    def ask_batch(self, bot: int, question: BatchQuestion) -> Reply:
        copies = self._bots[bot]
        self._source.activate(copies.common.modules)
        seed_shared(question.seed)
        return BatchCaller(copies.common.function, copies.snapshot, seeds_own=True, is_alone=True).ask(question)


def main() -> None:
    """Requests come on stdin, and replies go to stdout. The bot gets an empty input, and prints to stderr."""
    requests, replies, pid = open(os.dup(0), "rb"), open(os.dup(1), "wb"), os.getpid()  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = open(1, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    gc.set_threshold(20_000)  # or it would keep looking through the copies that are in play
    with suppress(OSError):  # if memory runs out, Linux is to kill this process and not its caller
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(EOFError, ConnectionError), noting_entropy():
        folder, environment, sys.path[:], sys.argv[:], shared_file = pickle.load(requests)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        worker = Worker(os.open(shared_file, os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)))
        with suppress(OSError):  # Windows removes no file that is open
            os.remove(shared_file)
        while True:
            method, *arguments = pickle.load(requests)
            try:
                reply = getattr(worker, method)(*arguments)
            except InputError as error:
                reply = error
            if os.getpid() != pid:  # the bot has forked, and only one copy may reply
                os._exit(0)
            replies.write(pickle.dumps(reply))
            replies.flush()
