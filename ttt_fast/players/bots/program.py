"""The player of a program in any language. It reads a line for each position, and prints a line of cells."""

import os
import re
import shlex
import signal
import subprocess
import threading
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from ttt_fast.errors import InputError, quoted
from ttt_fast.graph.positions import Positions
from ttt_fast.interrupts import unfinished, when_question_ends
from ttt_fast.players.bots.board import Board
from ttt_fast.players.bots.function_bot import FunctionBot

MOST_SECONDS_A_MOVE = 20
_MOST_BYTES_A_LINE = 1 << 14
_SECONDS_TO_EXIT = 0.5
_CELLS = re.compile(rb"[ \t]*-?[0-9]{1,9}(?:[ \t,]+-?[0-9]{1,9})*[ \t,]*\r?\n")


class _ProgramError(Exception):
    """Its text says what the program did, and then perhaps gives advice."""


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

    @property
    def inputs(self) -> list[Path]:
        return [Path(word) for word in self._words if os.path.isfile(word)]

    def _failure(self, positions: Positions, at: int, error: BaseException) -> InputError:
        if isinstance(error, _ProgramError):
            return self._fault(positions, at, *error.args)
        return super()._failure(positions, at, error)


class _Program:
    def __init__(self, words: list[str]) -> None:
        try:  # In a session of its own, it can be killed together with all that it starts.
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
        self._asked_at: float | None = None
        self._has_stalled, self._closed = False, threading.Event()
        threading.Thread(target=self._kill_if_stalled, daemon=True).start()

    def ask(self, board: Board) -> int | list[int]:
        self._asked_at, line = time.monotonic(), b""
        with suppress(BrokenPipeError):
            self._input.write(f"{board} {board.turn}\n".encode())
        while b"\n" not in line and len(line) < _MOST_BYTES_A_LINE:
            if not (more := self._output.read(_MOST_BYTES_A_LINE)):
                raise self._ending()
            line += more
        self._asked_at = None
        if not _CELLS.fullmatch(line):
            raise _ProgramError(
                f"printed {quoted(line.decode(errors='replace').removesuffix(chr(10)))}",
                "It must print one line for each board, with a cell number or several. Anything else belongs on stderr",
            )
        cells = [int(cell) for cell in line.replace(b",", b" ").split()]
        return cells if cells[1:] else cells[0]

    def _ending(self) -> _ProgramError:
        if self._has_stalled:
            return _ProgramError(
                f"gave no answer in {MOST_SECONDS_A_MOVE} seconds", "It must end its line, and flush its output"
            )
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(_SECONDS_TO_EXIT)
            how = f"exited with status {status}" if status >= 0 else f"was killed by signal {-status}"
            return _ProgramError(how, "It is started once, and must answer every line until its input ends")
        return _ProgramError("closed its output")

    def _kill_if_stalled(self) -> None:
        while not self._closed.wait(MOST_SECONDS_A_MOVE / 40):
            if (asked_at := self._asked_at) and time.monotonic() > asked_at + MOST_SECONDS_A_MOVE:
                self._has_stalled = True
                self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL) if os.name == "posix" else self._process.kill()

    def close(self) -> None:
        """The end of its input tells it to exit."""
        self._closed.set()
        try:
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        finally:
            self.kill()
            self._process.wait()
            self._output.close()
