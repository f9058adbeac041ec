"""Runs a program in any language. It reads a line for each position, and prints a line of cells."""

import math
import os
import re
import shlex
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.copies import Copies
from ttt_fast.bots.processes import BotProcess, Pool
from ttt_fast.bots.questions import CHANGES, VARIES, Answer, Asked, BotError, Question, Reply, Runner
from ttt_fast.errors import InputError, quoted
from ttt_fast.game import Position
from ttt_fast.players.faults import Limits
from ttt_fast.runtime.forkserver import child_environment

MOST_SECONDS_A_MOVE = 20  # unless another limit is given
MOST_BYTES_A_LINE = 1 << 14
_SECONDS_TO_START = 1
_CELLS = re.compile(rb"[ \t]*-?[0-9]{1,9}(?:[ \t,]+-?[0-9]{1,9})*[ \t,]*\r?\n")


def words_of(name: str, is_posix: bool = os.name == "posix") -> list[str]:
    """Of the command in `run:COMMAND`. On Windows a backslash or an apostrophe is part of a path."""
    prefix, _, command = name.partition(":")
    reader = shlex.shlex(command, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if not is_posix:
        reader.escape, reader.quotes = "", '"'
    try:
        words = list(reader)
    except ValueError as error:
        raise InputError(f"cannot read the command {quoted(command)}: {error}") from None
    if not words:
        raise InputError(f"name the program to run, as in {prefix}:./bot")
    return words


def start_program(name: str, folder: str, limits: Limits) -> "subprocess.Popen[bytes]":
    words = words_of(name)
    try:
        return subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if limits.forfeit else None,
            cwd=folder,
            env=child_environment(),
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        is_here = os.path.isfile(words[0]) and os.sep not in words[0]
        hint = f". For a file in this folder, write {name.partition(':')[0]}:./{words[0]}" if is_here else ""
        raise InputError(f"cannot run {quoted(words[0])}: {getattr(error, 'strerror', error)}{hint}") from None


def waiting_for(name: str, board: BotBoard) -> str:
    return f"the bot {name} to move on the board {Position.from_flat(board._game, board)}"


class LineProgram(BotProcess):
    advice_when_late = "It must end its line, and flush its output"
    advice_when_ended = "It must answer every line until its input ends"

    def __init__(self, name: str, folder: str, limits: Limits) -> None:
        super().__init__(start_program(name, folder, limits), limits)
        self.has_answered = False

    def move(self, board: BotBoard) -> int | list[int]:
        self._send(f"{board} {board.turn}\n".encode())
        line = self._output.readline(MOST_BYTES_A_LINE)
        if not line.endswith(b"\n") and len(line) < MOST_BYTES_A_LINE:
            raise EOFError
        if not _CELLS.fullmatch(line):
            raise BotError(
                f"printed {quoted(line.decode(errors='replace').removesuffix(chr(10)))}",
                "It must print one line for each board, with a cell number or several. Anything else belongs on stderr",
                is_fatal=True,
            )
        cells, self.has_answered = [int(cell) for cell in line.replace(b",", b" ").split()], True
        return cells if len(cells) > 1 else cells[0]


class ProgramRunner(Runner):
    """Nothing shows what a program keeps, so each game has a process of its own."""

    traits, is_thread_safe, travels, most_copies, most_replayed = CHANGES, True, True, 8, 20_000
    shows_draws = False

    def __init__(self, name: str, limits: Limits, folder: str | None = None) -> None:
        self.name, self.limits, self.folder, self.processes = name, limits, folder or os.getcwd(), self
        self.files = [Path(word) for word in words_of(name) if os.path.isfile(word)]
        # Its start cannot be told from its first move, which so gets this much more: less, once it has needed less.
        self.seconds_to_start = limits.seconds_to_load
        self.exits_when_asked = True
        self.pool = Pool[Any](self.start)
        self.pool.give_back(self.pool.take())  # so that one which cannot start is known at once

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.limits, self.folder)

    def start(self) -> BotProcess:
        return LineProgram(self.name, self.folder, self.limits)

    def session(self) -> Copies[Any]:
        return _ProgramCopies(self)


class _ProgramCopies(Copies[LineProgram]):
    most_kept = 64

    def __init__(self, runner: ProgramRunner) -> None:
        super().__init__(runner.name, runner.traits)
        self._runner, self._common, self._started = runner, list[LineProgram](), set[LineProgram]()

    def ask(self, question: Question, journal: int | None = None) -> Reply:
        if question.traits & VARIES and question.how is Asked.IN_PLAY and len(question.boards) > self.most_kept:
            raise InputError(f"{self.name} samples, so it can play at most {self.most_kept} games side by side")
        return super().ask(question, journal)

    def _common_copy(self) -> LineProgram:
        self._common = [each for each in self._common if not each.is_stopped] or [self._runner.pool.take()]
        return self._common[0]

    def _fresh_copy(self, seed: int) -> Any:
        program: Any = self._runner.start()
        self._started.add(program)
        return program

    def _move(self, copy: LineProgram, board: BotBoard, seed: int) -> Answer | BotError:
        runner, seconds, began = self._runner, self._question.seconds, time.monotonic()
        is_first, words = not copy.has_answered, partial(waiting_for, self.name, board)
        allowed = seconds + is_first * runner.seconds_to_start
        answer = self._answer(lambda _: copy.watch(partial(copy.move, board), seconds, words, allowed), board, math.inf)
        if is_first and copy.has_answered:
            runner.seconds_to_start = min(runner.seconds_to_start, time.monotonic() - began + _SECONDS_TO_START)
        return answer

    def _drop(self, copy: LineProgram) -> None:
        """One that has once ignored the end of its input is not waited for again."""
        self._started.discard(copy)
        if not copy.is_stopped:
            copy.stop(is_polite=self._runner.exits_when_asked)
            self._runner.exits_when_asked &= copy.has_left_when_asked

    def close(self) -> None:
        super().close()
        for copy in list(self._started):
            self._drop(copy)
        while self._common:
            self._runner.pool.give_back(self._common.pop())
