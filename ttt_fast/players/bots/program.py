"""Runs a program in any language. It reads a line for each position, and prints a line of cells."""

import math
import os
import re
import shlex
import subprocess
import threading
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ttt_fast.errors import InputError, quoted
from ttt_fast.players.bots.answers import DUE, SLOWEST, TOTAL, BotError, Question, Reply, answers_of, new_clock
from ttt_fast.players.bots.board import Board
from ttt_fast.players.bots.processes import BotProcess, Pool
from ttt_fast.players.conduct import Limits

MOST_SECONDS_A_MOVE = 20  # unless another limit is given
MOST_BYTES_A_LINE = 1 << 14
_SECONDS_TO_START, _SECONDS_TO_EXIT = 1, 0.5
_CELLS = re.compile(rb"[ \t]*-?[0-9]{1,9}(?:[ \t,]+-?[0-9]{1,9})*[ \t,]*\r?\n")
_MUST_STAY = "It is started once, and must answer every line until its input ends"


class OutputEndedError(BotError):
    def __init__(self) -> None:
        super().__init__("closed its output", is_fatal=True)


class Program(BotProcess):
    """Another thread talks to it, so that the one that asks can give up on it whoever holds its pipes open."""

    def __init__(self, words: list[str], folder: str, limits: Limits) -> None:
        try:
            self._process = subprocess.Popen(
                words,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if limits.forfeit else None,
                cwd=folder,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            is_here = os.path.isfile(words[0]) and os.sep not in words[0]
            hint = f". For a file in this folder, write {self.prefix}./{words[0]}" if is_here else ""
            raise InputError(f"cannot run {quoted(words[0])}: {getattr(error, 'strerror', error)}{hint}") from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        super().__init__(self._process.pid, new_clock(), limits)
        self._began, self.first_answer_after = time.monotonic(), math.inf  # seconds

    prefix: str  # of a strategy

    @abstractmethod
    def _move(self, board: Board) -> Any:
        """Raises a BotError for anything but an answer."""

    def ask_each(self, name: str, question: Question, seconds_to_start: float) -> Reply:
        answers: list[Any] = []

        def move(board: Board) -> Any:
            if self.first_answer_after == math.inf:
                self._clock[DUE] += seconds_to_start
            answer = self._move(board)
            self.first_answer_after = min(self.first_answer_after, time.monotonic() - self._began)
            return answer

        def talk() -> None:
            for answer in answers_of(move, question, self._clock):
                answers.append(answer)

        fault = self._talk(talk, question.seconds, self._waiting_on(name, question))
        given = answers[:]  # the other thread may yet add to it
        if given and isinstance(given[-1], BotError) and given[-1].is_fatal:
            last = given.pop()
            fault = fault or self._explained(last)
            self.stop()
        if fault and not (given and isinstance(given[-1], BotError) and given[-1].is_late):
            given.append(fault)
        return Reply(given[: len(question.boards.split())], seconds=self._clock[TOTAL], slowest=self._clock[SLOWEST])

    def _talk(self, talk: Callable[[], None], seconds: float, words: Callable[[], str]) -> BotError | None:
        done = threading.Event()

        def run() -> None:
            try:
                talk()
            finally:
                done.set()

        self._start_clock(seconds + _SECONDS_TO_START)
        threading.Thread(target=run, daemon=True).start()
        return self._watch(done.wait, seconds, words)

    def _explained(self, fault: BotError) -> BotError:
        if isinstance(fault, OutputEndedError):
            return self._death(_MUST_STAY) if self._wait_for_exit(_SECONDS_TO_EXIT) else BotError(*fault.args)
        return fault

    def _send(self, text: str) -> None:
        with suppress(BrokenPipeError, ValueError):
            self._input.write(text.encode())

    def _read(self) -> bytes:
        """Empty at the end of its output."""
        with suppress(ValueError):
            return self._output.read(MOST_BYTES_A_LINE)
        return b""

    def _let_exit(self) -> None:
        self._input.close()
        self._wait_for_exit(_SECONDS_TO_EXIT)

    def _reap(self) -> int:
        self._input.close()
        self._output.close()
        return self._process.wait()


class LineProgram(Program):
    prefix, advice_when_late = "run:", "It must end its line, and flush its output"

    def _move(self, board: Board) -> int | list[int]:
        self._send(f"{board} {board.turn}\n")
        line = b""
        while b"\n" not in line and len(line) < MOST_BYTES_A_LINE:
            more = self._read()
            if not more:
                raise OutputEndedError
            line += more
        if not _CELLS.fullmatch(line):
            raise BotError(
                f"printed {quoted(line.decode(errors='replace').removesuffix(chr(10)))}",
                "It must print one line for each board, with a cell number or several. Anything else belongs on stderr",
                is_fatal=True,
            )
        cells = [int(cell) for cell in line.replace(b",", b" ").split()]
        return cells if len(cells) > 1 else cells[0]


class ProgramHost:
    """As a `Host`. It can be pickled, for a machine that has the same program and working folder."""

    def __init__(
        self, name: str, start: Callable[[list[str], str], Program], is_single: bool, seconds_to_load: float = 0
    ) -> None:
        """A program's first move gets `seconds_to_load` more, until it is known to need less."""
        prefix, _, command = name.partition(":")
        try:
            words = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise InputError(f"cannot read the command {quoted(command)}: {error}") from None
        if not words:
            raise InputError(f"name the program to run, as in {prefix}:./bot")
        self.files = [Path(word) for word in words if os.path.isfile(word)]
        self.__setstate__(
            (name, partial(start, words, os.getcwd()), is_single, max(seconds_to_load, _SECONDS_TO_START))
        )

    @property
    def processes(self) -> "ProgramHost":
        return self

    def __getstate__(self) -> tuple[Any, ...]:
        return self._recipe

    def __setstate__(self, recipe: tuple[Any, ...]) -> None:
        self._recipe, (self._name, start, is_single, self._seconds_to_start) = recipe, recipe
        self._pool = Pool[Program](start, is_single)
        with self._pool.lent():  # so that one which cannot start is known at once
            pass

    def ask_each(self, question: Question) -> Reply:
        with self._pool.lent() as program:
            reply = program.ask_each(self._name, question, self._seconds_to_start)
            self._seconds_to_start = min(self._seconds_to_start, program.first_answer_after + _SECONDS_TO_START)
            return reply

    def find_generators(self) -> int:
        return 0
