"""The player of a program in any language. It reads a line for each position, and prints a line of cells."""

import math
import os
import re
import shlex
import subprocess
import threading
import time
import weakref
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from ttt_fast.errors import InputError, quoted
from ttt_fast.graph.positions import Positions
from ttt_fast.interrupts import unfinished, when_question_ends
from ttt_fast.players.bots.board import Board
from ttt_fast.players.bots.function_bot import Answer, BotError, FunctionBot

MOST_SECONDS_A_MOVE = 20
_MOST_BYTES_A_LINE = 1 << 14
_SECONDS_TO_EXIT, _SECONDS_BETWEEN_LOOKS = 0.5, 0.1
_CELLS = re.compile(rb"[ \t]*-?[0-9]{1,9}(?:[ \t,]+-?[0-9]{1,9})*[ \t,]*\r?\n")


class ProgramBot(FunctionBot):
    def __init__(self, name: str, command: str) -> None:
        try:
            self._words = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise InputError(f"cannot read the command {quoted(command)}: {error}") from None
        if not self._words:
            raise InputError("name the program to run, as in run:./bot")
        program, ending = _Program(self._words), ExitStack()
        ending.enter_context(unfinished().if_interrupted(program.kill))
        ending.callback(program.close)
        when_question_ends(weakref.finalize(self, ending.close))
        super().__init__(name, program.ask)
        self._program = program

    @property
    def inputs(self) -> list[Path]:
        return [Path(word) for word in self._words if os.path.isfile(word)]

    def _ask(self, positions: Positions) -> list[Answer]:
        """Another thread talks to the program, so that this one can give up on it whoever holds its pipes open."""
        ask, answers = super()._ask, Future[list[Answer]]()

        def talk() -> None:
            try:
                answers.set_result(ask(positions))
            except BaseException as error:
                answers.set_exception(error)

        self._program.question = None
        threading.Thread(target=talk, daemon=True).start()
        try:
            while not wait([answers], _SECONDS_BETWEEN_LOOKS).done:
                self._check_on_program(positions)
        finally:
            if not answers.done():
                self._program.kill()
        return answers.result()

    def _check_on_program(self, positions: Positions) -> None:
        board, asked_at = self._program.question or ("", math.inf)
        seconds = time.monotonic() - asked_at
        if seconds > _SECONDS_TO_EXIT and self._program.has_exited():
            fault = self._program.ending()
        elif seconds > MOST_SECONDS_A_MOVE:
            advice = "It must end its line, and flush its output"
            fault = BotError(f"gave no answer in {MOST_SECONDS_A_MOVE} seconds", advice)
        else:
            return
        raise self._fault(positions, positions.boards().tolist().index(board.encode()), *fault.args)


class _Program:
    def __init__(self, words: list[str]) -> None:
        try:  # In a session of its own, all that it starts can be found.
            self._process = subprocess.Popen(
                words, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            hint = (
                f". For a file in this folder, write run:./{words[0]}"
                if os.path.isfile(words[0]) and os.sep not in words[0]
                else ""
            )
            raise InputError(f"cannot run {quoted(words[0])}: {getattr(error, 'strerror', error)}{hint}") from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._root = psutil.Process(self._process.pid)
        self.question: tuple[Board, float] | None = None  # the latest board, and when it was sent

    def ask(self, board: Board) -> int | list[int]:
        self.question, line = (board, time.monotonic()), b""
        with suppress(BrokenPipeError):
            self._input.write(f"{board} {board.turn}\n".encode())
        while b"\n" not in line and len(line) < _MOST_BYTES_A_LINE:
            more = self._output.read(_MOST_BYTES_A_LINE)
            if not more:
                raise self.ending()
            line += more
        if not _CELLS.fullmatch(line):
            raise BotError(
                f"printed {quoted(line.decode(errors='replace').removesuffix(chr(10)))}",
                "It must print one line for each board, with a cell number or several. Anything else belongs on stderr",
            )
        cells = [int(cell) for cell in line.replace(b",", b" ").split()]
        return cells if len(cells) > 1 else cells[0]

    def has_exited(self) -> bool:
        return self._process.poll() is not None

    def ending(self) -> BotError:
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(_SECONDS_TO_EXIT)
            how = f"exited with status {status}" if status >= 0 else f"was killed by signal {-status}"
            return BotError(how, "It is started once, and must answer every line until its input ends")
        return BotError("closed its output")

    def _family(self) -> set[psutil.Process]:
        """The program and its descendants. Those whose parent has gone are known by their session."""
        family = {self._root}
        with suppress(psutil.Error):
            family.update(self._root.children(recursive=True))
        for pid in psutil.pids() if os.name == "posix" else ():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._root.pid:
                    family.add(psutil.Process(pid))
        return family

    def kill(self, earlier_family: Iterable[psutil.Process] = ()) -> None:
        for process in self._family().union(earlier_family):
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        """The end of its input tells it to exit."""
        family = self._family()
        try:
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        finally:
            self.kill(family)
            self._process.wait()
            self._output.close()
