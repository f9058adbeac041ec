"""The player of a user's function."""

import reprlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.errors import InputError
from ttt_fast.game.game import Game
from ttt_fast.graph.policy import LEAST_CHANCE
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.players.bot_answers import Answer, as_floats, as_fractions, read_answer
from ttt_fast.players.bot_file import BotFile, describe
from ttt_fast.players.player import PolicyPlayer
from ttt_fast.players.tabulation import check_room

_CHECK_FIRST, _CHECK_EVERY = 20, 50


class Bot(PolicyPlayer):
    calls_python = tabulates = True

    def __init__(self, name: str, function: Callable[[str], Any], game: Game, file: BotFile | None = None) -> None:
        self.name, self._function, self._game, self._file = name, function, game, file
        self._answers: dict[str, Answer] = {}
        self._shared: dict[Answer, Answer] = {}  # equal answers are kept once

    @property
    def inputs(self) -> list[Path]:
        if self._file:
            return self._file.files
        return [Path(code.co_filename)] if (code := getattr(self._function, "__code__", None)) else []

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        boards = [board.decode() for board in positions.boards()]
        new = [board for board in dict.fromkeys(boards) if board not in self._answers]
        check_room(self.name, self._game, len(self._answers) + len(new))
        running = self._file.running() if self._file and new else nullcontext()
        with progress.task(f"Asking {self.name}", len(new)) as advance, running:
            for board in new:
                self._learn(board)
                advance(1)
        answers = [self._answers[board] for board in boards]
        at = np.arange(len(boards)).repeat([len(cells) for cells, _ in answers])
        convert = as_fractions if numbers is np.object_ else as_floats
        given = chain.from_iterable(convert(weights or (1,) * len(cells)) for cells, weights in answers)
        by_cell = np.zeros((self._game.cells, len(boards)), np.object_ if numbers is np.object_ else np.float64)
        by_cell[np.fromiter(chain.from_iterable(cells for cells, _ in answers), np.int64), at] = np.fromiter(
            given, by_cell.dtype
        )
        weights = np.ascontiguousarray(np.take_along_axis(by_cell, positions.open_cells(), 0))
        if numbers is np.int64:
            return (weights != 0).astype(np.int64)
        chances = weights / weights.sum(0)
        return chances if numbers is np.object_ else np.where(weights != 0, chances.clip(LEAST_CHANCE), 0)

    def _learn(self, board: str) -> None:
        answer, asked = self._ask(board), len(self._answers)
        if (asked < _CHECK_FIRST or asked % _CHECK_EVERY == 0) and (again := self._ask(board)) != answer:
            first, second = (dict(zip(*each, strict=True)) if each[1] else list(each[0]) for each in (answer, again))
            raise self._fault(
                board, f"gave two different answers, {first} and {second}", "A random bot must return all its choices"
            )
        self._answers[board] = self._shared.setdefault(answer, answer)

    def _ask(self, board: str) -> Answer:
        try:
            given = self._function(board)
            if isinstance(given, Iterable) and iter(given) is given:
                given = list(given)
        except (Exception, SystemExit) as error:
            raise self._fault(board, f"raised {describe(error)}") from error
        try:
            answer = read_answer(given)
        except (TypeError, ValueError, ArithmeticError):
            advice = (
                "It must return a cell number, a list of them, "
                "or {cell: weight} with weights that are finite, are not negative, and add up to more than 0"
            )
            raise self._fault(board, f"returned {reprlib.repr(given)}", advice) from None
        for cell in answer[0]:
            if not 0 <= cell < len(board):
                raise self._fault(board, f"played {cell}", f"Cells are numbered 0 to {len(board) - 1}")
            if board[cell] != ".":
                raise self._fault(board, f"played {cell}", "That cell is taken")
        return answer

    def _fault(self, board: str, what: str, advice: str = "") -> InputError:
        width = self._game.columns
        rows = "/".join(board[i : i + width] for i in range(0, len(board), width))
        return InputError(f"the bot {self.name} {what} on the board {rows} (given as {board!r}). {advice}".strip())
