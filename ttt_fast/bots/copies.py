"""Decides which copy of a bot answers each board, and times its answers.

A bot's strength is what a fresh copy does when it plays one side of one game. So a game has a copy of its own, unless
the bot's calls leave no trace, and then one copy serves all.
"""

import math
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, groupby
from time import monotonic
from typing import Any, Generic, TypeVar

import numpy as np

from ttt_fast.bots.adapters import adapter_advice, advice_after_exception
from ttt_fast.bots.answers import legal_answer, spelled_out
from ttt_fast.bots.board import BotBoard, board_type
from ttt_fast.bots.questions import (
    CHANGES,
    DUE,
    INDEX,
    MOVES,
    NEEDS_ITS_GAME,
    SECONDS,
    TRAITS,
    VARIES,
    Answer,
    Asked,
    BotError,
    Clock,
    Question,
    Reply,
    new_clock,
    reply_of,
    too_late,
)
from ttt_fast.bots.source import describe, is_ctrl_c
from ttt_fast.graph.history import MOVED
from ttt_fast.runtime.threads import StoppedError, check_stop

Copy = TypeVar("Copy")
_SECONDS_BETWEEN_LOOKS = 0.02
LOADING = -1  # as a ply
_SEEDS_A_GAME = 1024  # one for each move, and the last two for making the two sides' copies


class EndOfReplyError(Exception):
    """No more of the question's boards are to be asked."""


class Copies(ABC, Generic[Copy]):
    """It answers one question at a time."""

    is_renewable = True  # if not, every "fresh" copy is the same one
    most_kept = math.inf  # copies. Any other game is replayed for each of its moves.

    def __init__(self, name: str, traits: int, clock: Clock = None) -> None:
        self.name, self.traits, self._clock = name, traits, clock or new_clock()
        self._playing: dict[int, tuple[bytes, Copy]] = {}  # by game and side
        self._least_seconds: dict[int, float] = {}  # by ply. The least is the one that a busy machine has not slowed.

    @abstractmethod
    def _common_copy(self) -> Copy:
        """The one that serves all games, or answers by the board."""

    @abstractmethod
    def _fresh_copy(self, seed: int) -> Copy:
        """It may raise a BotError."""

    @abstractmethod
    def _move(self, copy: Copy, board: BotBoard, seed: int) -> Answer | BotError: ...

    def _drop(self, copy: Copy) -> None:
        pass

    def _look(self) -> None:
        """Learns the traits that take a while to see."""
        check_stop()

    def _in_fork(self, seconds_saved: float, work: Callable[[], None]) -> bool:
        """Does the work on a fork of this process, if that can be had and is worth it."""
        return False

    def ask(self, question: Question, journal: int | None = None) -> Reply:
        """Each answer is also written to the file `journal`, where it outlasts a crash at a later board."""
        self._question, self._journal, self._answers = question, journal, list[Answer | BotError]()
        self.traits |= question.traits
        self._clock[TRAITS], self._clock[MOVES], self._clock[SECONDS] = self.traits, 0, 0
        self._next_look = monotonic() + _SECONDS_BETWEEN_LOOKS
        self._are_cells = range(0 if question.game.has_gravity else question.game.cells)  # legal, if they are open
        with suppress(EndOfReplyError):
            if question.how is Asked.BY_REPLAY:
                self._replay(list(range(len(question.boards))))
            elif question.how is Asked.IN_PLAY and self.traits & CHANGES and self.is_renewable:
                self._ask_own_copies()
            else:
                self._ask_common_copy()
        self._look()
        is_void, self.traits = self._is_void(), int(self._clock[TRAITS])
        if is_void:
            self.close()
        return reply_of(None if is_void else self._answers, self._clock)

    def close(self) -> None:
        """Drops the games' own copies."""
        while self._playing:
            self._drop(self._playing.popitem()[1][1])

    def _learn(self, traits: int) -> None:
        self._clock[TRAITS] = int(self._clock[TRAITS]) | traits

    def _is_void(self) -> bool:
        return self._clock[TRAITS] != self.traits and self.is_renewable

    def _boards(self) -> Iterator[tuple[BotBoard, int]]:
        """Each with its move's seed."""
        question, kind = self._question, board_type(self._question.game, self._question.mover)
        moves_of = self._untold_moves if question.moves is None else lambda at: question.moves[at].tolist()
        seeds = np.zeros(len(question.boards), np.int64) if question.moves is None else question.seeds
        ply = 0 if question.moves is None else question.moves.shape[1]
        for at, (text, seed) in enumerate(zip(question.boards.tolist(), seeds.tolist(), strict=True)):
            self._clock[INDEX], board = at, kind(text, "ascii")
            board._told = moves_of, at
            yield board, seed * _SEEDS_A_GAME + ply

    def _untold_moves(self, at: int) -> list[int]:
        self._learn(NEEDS_ITS_GAME)
        raise BotError("asked for the moves")

    def _board_after(self, moves: list[int]) -> BotBoard:
        game, marks = self._question.game, ["."] * self._question.game.cells
        for ply, cell in enumerate(moves, game.first):
            marks[cell] = "XO"[ply % 2]
        board = board_type(game, self._question.mover)("".join(marks))
        board._told = lambda _: moves[:], 0
        return board

    def _ask_common_copy(self) -> None:
        copy = self._common_copy()
        for board, seed in self._boards():
            self._give(self._move(copy, board, seed))

    def _ask_own_copies(self) -> None:
        question = self._question
        playing, ply = self._playing, question.moves.shape[1]
        # Each game's seed and then its moves, as bytes. A copy's game goes on if what it last saw begins these.
        rows = np.hstack([question.seeds[:, None].view(np.int16), question.moves])
        so_far = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
        for at, (board, seed), side in zip(count(), self._boards(), (2 * question.games + question.mover).tolist()):
            seen, copy = playing.pop(side, (b"", None))
            try:
                if copy is None or len(seen) >= len(so_far[at]) or not so_far[at].startswith(seen):
                    if copy is not None:  # a move was taken back, or the game is a new one
                        self._drop(copy)
                    copy = self._caught_up(at, ply)
            except BotError as fault:
                self._give(fault)
                continue
            playing[side] = so_far[at], copy
            answer = self._move(copy, board, seed)
            if len(playing) > self.most_kept:
                self._drop(playing.pop(side)[1])
            self._give(answer)

    def _caught_up(self, at: int, ply: int) -> Copy:
        """A fresh copy that has been asked all that it was in that game before `ply`, with the same seeds."""
        question, first_seed = self._question, int(self._question.seeds[at]) * _SEEDS_A_GAME
        copy: Copy = self._timed(LOADING, self._fresh_copy, first_seed + _SEEDS_A_GAME - 1 - question.mover)
        for earlier in self._turns(at, ply):
            answer = self._move(copy, self._board_after(question.moves[at, :earlier].tolist()), first_seed + earlier)
            if question.how is Asked.BY_REPLAY or len(self._playing) >= self.most_kept:
                self._check_repeated(answer, [at], earlier)
            if isinstance(answer, BotError):
                self._drop(copy)
                raise answer
        return copy

    def _turns(self, at: int, before: int) -> list[int]:
        """The plies at which this side's bot was asked."""
        asked = self._question.asked
        return [ply for ply in range(asked.shape[1] % 2, before, 2) if asked[at, ply]]

    def _replay(self, games: list[int], done: int = 0, copy: Copy | None = None) -> None:
        """The games are alike before ply `done`, and `copy` has been taken that far.

        Games that begin alike are next to each other, so they can share their replay for as long as they do.
        """
        question, last = self._question, self._question.moves.shape[1]

        def before_next_turn(at: int) -> list[int]:
            ply = next((ply for ply in self._turns(at, last) if ply >= done), last)
            return question.moves[at, :ply].tolist()

        branches = [(moves, list(alike)) for moves, alike in groupby(games, before_next_turn)]
        for moves, alike in branches:
            self._clock[INDEX] = alike[0]
            try:
                copy = self._caught_up(alike[0], done) if copy is None else copy
            except BotError as fault:
                for _ in alike:
                    self._give(fault)
                continue
            follow = partial(self._follow, alike, moves, copy)
            seconds = sum(least for ply, least in self._least_seconds.items() if ply < done)
            if alike is branches[-1][1] or not self._in_fork(seconds, follow):
                follow()
                copy = None

    def _follow(self, games: list[int], moves: list[int], copy: Copy) -> None:
        """Uses up the copy."""
        is_last = len(moves) == self._question.moves.shape[1]
        answer = self._timed(len(moves), self._move, copy, self._board_after(moves), 0)
        if not is_last:
            self._check_repeated(answer, games, len(moves))
        if is_last or isinstance(answer, BotError):
            self._drop(copy)
            for _ in games:
                self._give(answer)
        else:
            self._replay(games, len(moves) + 1, copy)

    def _timed(self, ply: int, call: Callable[..., Any], *arguments: Any) -> Any:
        began, result = monotonic(), call(*arguments)
        self._least_seconds[ply] = min(self._least_seconds.get(ply, math.inf), monotonic() - began)
        return result

    def _check_repeated(self, answer: Answer | BotError, games: list[int], ply: int) -> None:
        """Another copy made these games' moves, so this one must allow them too."""
        cells, question = () if isinstance(answer, BotError) else spelled_out(answer)[0], self._question
        if any(question.asked[at, ply] == MOVED and question.moves[at, ply] not in cells for at in games):
            self._learn(VARIES)

    def _answer(self, function: Callable[[BotBoard], Any], board: BotBoard, seconds: float) -> Answer | BotError:
        """It is known to be legal, and in time."""
        clock, began = self._clock, monotonic()
        clock[DUE] = began + seconds
        try:
            answer = function(board)
            if not (type(answer) is int and answer in self._are_cells and board[answer] == "."):  # the most common
                answer = legal_answer(function, board, answer)
        except StoppedError:
            raise
        except BaseException as error:
            if is_ctrl_c(error):
                raise
            answer = self._fault(function, board, error)
        self._ended = ended = monotonic()
        clock[DUE] = ended + seconds + 10  # for our own work
        clock[MOVES] += 1
        clock[SECONDS] += ended - began
        return too_late(seconds) if ended - began > seconds else answer

    def _fault(self, function: Callable[[BotBoard], Any], board: BotBoard, error: BaseException) -> BotError:
        hint = adapter_advice(function, self.name)
        if isinstance(error, BotError):
            return BotError(error.what, hint, error.is_fatal, error.is_late) if hint else error
        fault = BotError(f"raised {describe(error)}", hint or advice_after_exception(function, board, error))
        fault.__cause__ = error
        return fault

    def _give(self, answer: Answer | BotError) -> None:
        if self._ended > self._next_look:
            self._look()
            self._next_look = monotonic() + max(_SECONDS_BETWEEN_LOOKS, 10 * (monotonic() - self._ended))
        if self._clock[TRAITS] != self.traits and self._is_void():
            raise EndOfReplyError
        self._answers.append(answer)
        if self._journal is not None:
            os.write(self._journal, pickle.dumps(answer))
        if type(answer) is BotError:
            self._end_if_unforgiven(answer)

    def _end_if_unforgiven(self, answer: Answer | BotError) -> None:
        if isinstance(answer, BotError) and (answer.is_costly or not self._question.forgives):
            raise EndOfReplyError
