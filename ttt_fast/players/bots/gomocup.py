"""Plays an engine by the Gomocup protocol, in which a cell is `column,row` from 0."""

import math
import queue
import re
import threading
import time
from itertools import chain, zip_longest

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import Game
from ttt_fast.players.bots.answers import DUE, TOTAL, BotError
from ttt_fast.players.bots.board import Board
from ttt_fast.players.bots.program import MOST_BYTES_A_LINE, OutputEndedError, Program
from ttt_fast.players.conduct import Limits

USUAL_SECONDS = 1  # for a move
_GRACE_SECONDS = 0.25  # since an engine aims to use all of its time
_WAITS_FOR_RESTART = (0.1, 0.2, 0.4, 0.8)
_NO_LIMIT = 2147483647
_MOVE = re.compile(r"(SUGGEST\s+)?(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})", re.IGNORECASE)
_CHATTER = ("MESSAGE", "DEBUG")


def check_playable(game: Game) -> None:
    if game.k != 5 or game.variant:
        raise InputError(f"a Gomocup engine plays five in a row, not {game}: give a board such as --size 15x15")


class Engine(Program):
    """Each move is asked for with the whole board, so one process can serve many games at once."""

    prefix, advice_when_late = "gomocup:", "--move-seconds gives it more"

    def __init__(self, words: list[str], folder: str, limits: Limits, game: Game) -> None:
        super().__init__(words, folder, limits)
        self._lines = queue.Queue[str | None]()
        threading.Thread(target=self._listen, daemon=True).start()
        self._is_empty, self._answers_restart, self._unanswered = True, True, 0
        faults: list[BotError] = []

        def begin() -> None:
            try:
                self._begin(game)
            except BotError as fault:
                faults.append(fault)

        try:
            fault = self._talk(begin, limits.seconds_to_load, lambda: f"{words[0]} to start")
            if fault or faults:
                raise InputError(f"cannot start the engine {words[0]}: it {(fault or self._explained(faults[0])).what}")
        except BaseException:
            self.stop()
            raise

    def _begin(self, game: Game) -> None:
        start = f"START {game.rows}" if game.rows == game.columns else f"RECTSTART {game.columns},{game.rows}"
        self._say(start)
        while not _begins(reply := self._reply(), "OK"):  # a greeting may come first
            if _begins(reply, "ERROR", "UNKNOWN"):
                raise BotError(f"answered {start} with {quoted(reply)}")
        self._say(f"INFO timeout_turn {math.ceil(1000 * self._limits.seconds)}", "INFO timeout_match 0", "INFO rule 0")

    def _move(self, board: Board) -> int:
        if not self._is_empty and self._answers_restart:
            self._restart_off_the_clock()
        self._clock[DUE] += _GRACE_SECONDS
        stones = list(_stones(board))
        self._say(
            f"INFO time_left {_NO_LIMIT}", *(["BOARD", *stones, "DONE"] if stones or not self._is_empty else ["BEGIN"])
        )
        self._is_empty = False
        column, row = self._read_move()
        if not (0 <= row < board.size[0] and 0 <= column < board.size[1]):
            raise BotError(f"played {column},{row}", "That is off the board")
        return board.cell(row, column)

    def _restart_off_the_clock(self) -> None:
        """The protocol counts neither this time, nor that of any repeated RESTART which it has yet to work through."""
        began, due = time.monotonic(), self._clock[DUE]
        self._clock[DUE] += 2 * sum(_WAITS_FOR_RESTART)
        self._restart()
        taken = time.monotonic() - began
        self._clock[DUE] = due + (1 + self._unanswered) * taken
        self._clock[TOTAL] -= taken

    def _restart(self) -> None:
        """Its reply also shows that it is listening. Just after it has moved, Rapfi drops a command's first word."""
        for seconds in _WAITS_FOR_RESTART:
            self._say("RESTART")
            self._unanswered += 1
            due = time.monotonic() + seconds
            while reply := self._reply(due):
                if _begins(reply, "OK", "UNKNOWN"):
                    self._is_empty = _begins(reply, "OK")
                    self._unanswered -= 1
                    return
        self._answers_restart = False

    def _read_move(self) -> tuple[int, int]:
        while True:
            reply = self._reply()
            move = _MOVE.fullmatch(reply)
            if move and move[1]:
                self._say(f"PLAY {move[2]},{move[3]}")
            elif move:
                self._unanswered = 0
                return int(move[2]), int(move[3])
            elif self._unanswered and _begins(reply, "OK", "UNKNOWN", "ERROR UNKNOWN"):  # to a RESTART, but late
                self._unanswered -= 1
            else:
                raise BotError(f"answered {quoted(reply)}", "A move is column,row", is_fatal=True)

    def _say(self, *lines: str) -> None:
        self._send("".join(f"{line}\r\n" for line in lines))

    def _reply(self, due: float | None = None) -> str:
        """The next line that is not chatter. It is empty if none has come when it is due."""
        try:
            line = self._lines.get(timeout=None if due is None else max(due - time.monotonic(), 0))
        except queue.Empty:
            return ""
        if line is None:
            raise OutputEndedError
        return line

    def _listen(self) -> None:
        """It reads all the time, so that an engine which chatters never blocks."""
        begun = b""
        while more := self._read():
            *lines, begun = re.split(rb"[\r\n]", begun + more)
            begun = begun[:MOST_BYTES_A_LINE]
            for line in lines:
                text = line.decode(errors="replace").strip()
                if text and not _begins(text, *_CHATTER) and self._lines.qsize() < MOST_BYTES_A_LINE:
                    self._lines.put(text)
        self._lines.put(None)

    def _let_exit(self) -> None:
        """END is said twice if need be, since the first may be dropped."""
        for seconds in (0.2, 0.8):
            self._say("END")
            if self._wait_for_exit(seconds):
                return


def _begins(line: str, *words: str) -> bool:
    return line.upper().startswith(words)


def _stones(board: Board) -> list[str]:
    """The two sides' in turn, as in a game, which some engines need. 1 is the engine's own, and 2 the other's."""
    columns = board.size[1]
    own, others = (
        [f"{cell % columns},{cell // columns},{field}" for cell, mark in enumerate(board) if mark == side]
        for field, side in enumerate("XO" if board.turn == "X" else "OX", 1)
    )
    in_turn = zip_longest(own, others) if len(own) == len(others) else zip_longest(others, own)
    return list(filter(None, chain.from_iterable(in_turn)))
