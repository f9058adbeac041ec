"""Plays an engine by the Gomocup protocol, in which a cell is `column,row` from 0."""

import math
import os
import queue
import re
import time
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.copies import Copies
from ttt_fast.bots.processes import BotProcess
from ttt_fast.bots.program import MOST_BYTES_A_LINE, ProgramRunner, start_program, waiting_for, words_of
from ttt_fast.bots.questions import Answer, BotError
from ttt_fast.errors import InputError, notices, quoted
from ttt_fast.game import Game
from ttt_fast.players.faults import Limits
from ttt_fast.runtime.threads import in_background

USUAL_SECONDS = 1  # for a move
_GRACE_SECONDS = 1  # as Gomocup's own manager allows
_SECONDS_TO_RESTART = 2
_NO_LIMIT = 2147483647
_MOVE = re.compile(r"(SUGGEST\s+)?(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})(?![0-9])", re.IGNORECASE)


def check_playable(game: Game) -> None:
    if game.k != 5 or game.variant:
        raise InputError(f"a Gomocup engine plays five in a row, not {game}: give a board such as --size 15x15")


class Engine(BotProcess):
    """It plays one side of one game at a time."""

    advice_when_late, seconds_to_exit = "--move-seconds gives it more", 1

    def __init__(self, name: str, folder: str, limits: Limits, game: Game) -> None:
        super().__init__(start_program(name, folder, limits), limits)
        self._name, self._game, self._lines = name, game, queue.Queue[str | None]()
        self.known: list[int] | None = None  # the moves that it has on its board, once it has been given any
        in_background(partial(copy_context().run, self._listen))
        try:
            self.watch(self._start, limits.seconds_to_load, lambda: f"{words_of(name)[0]} to start")
        except BotError as fault:
            raise InputError(f"cannot start the engine {words_of(name)[0]}: it {fault.what}") from None

    def _start(self) -> None:
        game = self._game
        start = f"START {game.rows}" if game.rows == game.columns else f"RECTSTART {game.columns},{game.rows}"
        self._say(start)
        while not _begins(reply := self._reply(), "OK"):  # a greeting may come first
            if _begins(reply, "ERROR", "UNKNOWN"):
                raise BotError(f"answered {start} with {quoted(reply)}", is_fatal=True)
        self._say(f"INFO timeout_turn {math.ceil(1000 * self._limits.seconds)}", "INFO timeout_match 0", "INFO rule 0")

    def restart(self) -> bool:
        """Whether it has cleared its board. An engine need not know the command."""
        self._say(f"INFO time_left {_NO_LIMIT}", "RESTART")
        due, self.known = time.monotonic() + _SECONDS_TO_RESTART, None
        with suppress(EOFError, queue.Empty):
            while not _begins(reply := self._reply(max(due - time.monotonic(), 0)), "UNKNOWN"):
                if _begins(reply, "OK"):
                    return True
        return False

    def move(self, board: BotBoard) -> int:
        """Every command follows an INFO, since Rapfi drops the first word that comes just after it has moved."""
        moves = board.moves
        if self.known == moves[:-1] and moves:
            command = [f"TURN {self._text(moves[-1])}"]
        else:  # 1 is the engine's own stone, and 2 the other's
            stones = [f"{self._text(cell)},{1 + (len(moves) - ply) % 2}" for ply, cell in enumerate(moves)]
            command = ["BOARD", *stones, "DONE"] if moves else ["BEGIN"]
        self._say(f"INFO time_left {_NO_LIMIT}", *command)
        self.known = moves
        column, row = self._read_move()
        if not (0 <= row < board.size[0] and 0 <= column < board.size[1]):
            raise BotError(f"played {column},{row}", "That is off the board")
        self.known = [*moves, board.cell(row, column)]
        return self.known[-1]

    def _text(self, cell: int) -> str:
        return "{1},{0}".format(*divmod(cell, self._game.columns))

    def _read_move(self) -> tuple[int, int]:
        while True:
            reply = self._reply()
            move = _MOVE.match(reply)
            if move and move[1]:
                self._say(f"PLAY {move[2]},{move[3]}")
            elif move:
                return int(move[2]), int(move[3])
            elif not _begins(reply, "UNKNOWN", "ERROR UNKNOWN"):  # which answer the INFO
                raise BotError(f"answered {quoted(reply)}", "A move is column,row", is_fatal=True)

    def _say(self, *lines: str) -> None:
        self._send("".join(f"{line}\r\n" for line in lines).encode())

    def _reply(self, seconds: float | None = None) -> str:
        if (line := self._lines.get(timeout=seconds)) is None:
            self._lines.put(None)
            raise EOFError
        return line

    def _listen(self) -> None:
        """It reads all the time, so that an engine which chatters never blocks."""
        begun = b""
        with suppress(OSError, ValueError):
            while more := self._output.read1(MOST_BYTES_A_LINE):
                *lines, begun = re.split(rb"[\r\n]", begun + more)
                begun = begun[:MOST_BYTES_A_LINE]
                for text in (line.decode(errors="replace").strip() for line in lines):
                    if _begins(text, "MESSAGE") and not self._limits.forfeit:
                        notices.warning("%s: %s", os.path.basename(words_of(self._name)[0]), text[7:].strip())
                    elif text and not _begins(text, "MESSAGE", "DEBUG") and self._lines.qsize() < MOST_BYTES_A_LINE:
                        self._lines.put(text)
        self._lines.put(None)

    def _ask_to_exit(self) -> None:
        self._say(f"INFO time_left {_NO_LIMIT}", "END")
        super()._ask_to_exit()


def _begins(line: str, *words: str) -> bool:
    return line.upper().startswith(words)


class EngineRunner(ProgramRunner):
    """A fresh copy is a new game: after RESTART, or else in a new process."""

    most_copies = 1

    def __init__(self, name: str, limits: Limits, game: Game, folder: str | None = None) -> None:
        self.game, self.knows_restart = game, True
        super().__init__(name, limits, folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.limits, self.game, self.folder)

    def start(self) -> Engine:
        return Engine(self.name, self.folder, self.limits, self.game)

    def session(self) -> Copies[Any]:
        return _EngineCopies(self)


class _EngineCopies(Copies[list[Engine]]):
    """A copy is a list of one engine, which is changed when it must be given a whole board again."""

    most_kept = 8

    def __init__(self, runner: EngineRunner) -> None:
        super().__init__(runner.name, runner.traits)
        self._runner = runner

    def _common_copy(self) -> list[Engine]:
        raise NotImplementedError("an engine is only asked in play")

    def _fresh_copy(self, seed: int) -> list[Engine]:
        runner = self._runner
        while (engine := runner.pool.take()).known is not None:
            runner.knows_restart = runner.knows_restart and engine.restart()
            if runner.knows_restart:
                break
            engine.stop(is_polite=True)
        return [engine]

    def _turns(self, at: int, before: int) -> list[int]:
        return []  # BOARD brings it up to date

    def _move(self, copy: list[Engine], board: BotBoard, seed: int) -> Answer | BotError:
        if copy[0].known not in (None, board.moves[:-1]):  # a rule has moved in its place
            self._drop(copy)
            copy[:] = self._fresh_copy(seed)
        seconds, words = self._question.seconds, partial(waiting_for, self.name, board)
        move = partial(copy[0].watch, partial(copy[0].move, board), seconds, words, seconds + _GRACE_SECONDS)
        return self._answer(lambda _: move(), board, math.inf)

    def _drop(self, copy: list[Engine]) -> None:
        self._runner.pool.give_back(copy[0])
