"""What runs in a worker: a process that holds one bot's file, and answers for it. It imports no numba of its own."""

import gc
import mmap
import os
import pickle
import sys
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.random  # here, or else each fork would spend most of its start on it

from ttt_fast.errors import InputError
from ttt_fast.players.bots.answers import CLOCK_BYTES, DUE, BotError, Question, Reply, new_clock
from ttt_fast.players.bots.board import Board
from ttt_fast.players.bots.finding import BotFinder, BotName
from ttt_fast.players.bots.generators import Seeding, seeded
from ttt_fast.players.bots.home import blaming, describe
from ttt_fast.players.bots.host import Host, as_array
from ttt_fast.players.bots.marks import is_batch, is_jit

_LOOKS_FOR_GENERATORS = (0, 1, 2, 4, 8, 16)  # after that many questions, since a bot may make one on first use


class Surroundings(NamedTuple):
    """The caller's, which may have changed since the fork server began."""

    folder: str
    environment: dict[str, str]
    path: list[str]
    arguments: list[str]


class Recipe(NamedTuple):
    """How to make a bot."""

    name: str
    code: BotName | bytes  # or a pickled function
    seed: int  # for its import, so that what it draws there is the same in each of its workers
    one_by_one: bool  # whether a batch or compiled bot is to be asked as a function of one board


class Loaded(NamedTuple):
    files: list[Path]
    is_batch: bool
    is_jit: bool


class Worker:
    """Each public method is a request. A bot is known by a number."""

    def __init__(self, journal: int) -> None:
        self._journal, self._clock = journal, new_clock(mmap.mmap(journal, CLOCK_BYTES))
        self._finder, self._at_home = BotFinder(), ExitStack()
        self._functions: dict[int, Callable[[Any], Any]] = {}
        self._hosts: dict[int, Host] = {}
        self._questions = 0

    def load(self, bot: int, recipe: Recipe, others: Collection[int]) -> Loaded:
        """All but the `others` are forgotten."""
        for forgotten in self._hosts.keys() - others:
            del self._hosts[forgotten], self._functions[forgotten]
        self._at_home.close()
        with seeded(recipe.seed):
            if isinstance(recipe.code, BotName):
                function, home = self._finder.find(recipe.code)
                files = Host(function, home).files
                self._at_home.enter_context(home.running())
            else:
                with blaming(lambda error: InputError(f"cannot load {recipe.name}: {describe(error)}")):
                    function = pickle.loads(recipe.code)
                files = Host(function).files
        self._functions[bot], self._questions = function, 0
        asked = _of_one_board(function) if recipe.one_by_one and is_batch(function) else function
        self._hosts[bot] = Host(asked, clock=self._clock)
        return Loaded(files, is_batch(function), is_jit(function))

    def compile(self, bot: int, name: str) -> None:
        from ttt_fast.players.bots.jit_bot import JitFunction, of_one_board  # imports numba

        self._hosts[bot] = Host(of_one_board(JitFunction(name, self._functions[bot])), clock=self._clock)

    def find_generators(self, bot: int) -> int:
        return self._hosts[bot].find_generators()

    def ask_each(self, bot: int, question: Question) -> Reply:
        question = question._replace(seeding=self._with_own(bot, question.seeding))
        reply = self._hosts[bot].ask_each(question, self._journal if question.forgives else None)
        self._clock[DUE] = time.monotonic() + question.seconds + 1  # to send it
        return reply

    def ask_batch(self, bot: int, grids: Any, seeding: Seeding) -> Reply:
        return self._hosts[bot].ask_batch(grids, self._with_own(bot, seeding))

    def _with_own(self, bot: int, seeding: Seeding) -> Seeding:
        """Every generator in this process is the bot's, so all are watched."""
        if self._questions in _LOOKS_FOR_GENERATORS:
            self.find_generators(bot)
        self._questions += 1
        return seeding._replace(watches_own=True)


def _of_one_board(function: Callable[[Any], Any]) -> Callable[[Board], Any]:
    """From a function of many boards."""

    def ask(board: Board) -> Any:
        x = 1 if board.turn == "X" else -1
        given = as_array(function(np.array([board.grid(x, -x, 0)], np.int8)))
        values = given.ravel()
        if values.size == 1:
            return values.item()
        if values.size == board.size[1] and board.variant == "gravity":
            values = np.tile(values, board.size[0])
        if values.size != len(board):
            raise BotError(f"returned the shape {given.shape}", "It must return a cell, or a weight for each cell")
        return {cell: values[cell] for cell in board.open}

    return ask


def main(descriptors: list[int]) -> None:
    *standard, requests, journal = descriptors
    for number, descriptor in enumerate(standard):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdout = open(1, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    with suppress(OSError):  # if memory runs out, Linux is to kill this process and not its caller
        Path("/proc/self/oom_score_adj").write_text("1000")
    connection, pid = Connection(requests), os.getpid()
    with suppress(EOFError, ConnectionError):
        folder, environment, sys.path[:], sys.argv[:] = connection.recv()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        gc.collect()  # so that every worker lists a bot's generators in one order
        worker = Worker(journal)
        for method, *arguments in iter(connection.recv, None):
            try:
                reply = getattr(worker, method)(*arguments)
            except InputError as error:
                reply = error
            if os.getpid() != pid:  # the bot has forked, and only one copy may reply
                os._exit(0)
            connection.send(reply)
