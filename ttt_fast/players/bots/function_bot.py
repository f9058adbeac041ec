"""The player of a user's function of one board."""

import reprlib
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.bots import mending
from ttt_fast.players.bots.answers import Answer, as_floats, as_fractions, drawn_cell, read_answer, spelled_out
from ttt_fast.players.bots.board import Board, board_type
from ttt_fast.players.bots.bot import Bot, as_chances
from ttt_fast.players.bots.file import BotFile, describe
from ttt_fast.players.tabulation import check_room

_ASKED_AT_ONCE = 4096
_WANTED = (
    "It must return a cell number, a list of them, "
    "or {cell: weight} with weights that are finite, are not negative, and add up to more than 0"
)


class FunctionBot(Bot):
    """It serves one game and one first mover, so a board alone says whose turn it is."""

    def __init__(self, name: str, function: Callable[[Board], Any], file: BotFile | None = None) -> None:
        super().__init__(name, function, file)
        self._answers: dict[bytes, Answer] = {}
        self._shared: dict[Answer, Answer] = {}  # equal answers are kept once

    def tabulates(self, start: Position) -> bool:
        return True

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        with self._running(), self._seeded_by(draws):
            answers = self._ask(positions)
        if set(map(type, answers)) != {int}:
            answers = [drawn_cell(answer, draw) for answer, draw in zip(answers, draws.tolist(), strict=True)]
        return np.array(answers)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        boards = positions.boards().tolist()
        if new := {board: at for at, board in enumerate(boards) if board not in self._answers}:
            check_room(self.name, positions.start.game, len(self._answers) + len(new))
            self._learn(positions[np.array(list(new.values()))])
        answers = [spelled_out(self._answers[board]) for board in boards]
        at = np.arange(len(boards)).repeat([len(cells) for cells, _ in answers])
        convert = as_fractions if numbers is np.object_ else as_floats
        given = chain.from_iterable(convert(weights or (1,) * len(cells)) for cells, weights in answers)
        by_cell = np.zeros(
            (positions.start.game.cells, len(boards)), np.object_ if numbers is np.object_ else np.float64
        )
        by_cell[np.fromiter(chain.from_iterable(cells for cells, _ in answers), np.int64), at] = np.fromiter(
            given, by_cell.dtype
        )
        return as_chances(np.ascontiguousarray(np.take_along_axis(by_cell, positions.open_cells(), 0)), numbers)

    def _learn(self, positions: Positions) -> None:
        with progress.task(f"Asking {self.name}", len(positions)) as advance, self._running():
            for first in range(0, len(positions), _ASKED_AT_ONCE):
                some = positions[first : first + _ASKED_AT_ONCE]
                answers = self._check.steady(self._ask, _differing, some)
                shared = (self._shared.setdefault(answer, answer) for answer in answers)
                self._answers.update(zip(some.boards().tolist(), shared, strict=True))
                advance(len(some))

    def _ask(self, positions: Positions) -> list[Answer]:
        """Each is known to be legal."""
        game, function, answers = positions.start.game, self._function, list[Answer]()
        cells = game.cells
        texts = np.full((len(positions), cells + 1), ord(" "), np.uint8)
        texts[:, :-1] = positions.boards()[:, None].view(np.uint8)
        for board in map(board_type(game, positions.mover), texts.tobytes().decode().split()):
            try:
                given = function(board)
                if type(given) is int and 0 <= given < cells and board[given] == ".":  # by far the most common
                    answers.append(given)
                    continue
                if isinstance(given, Iterable) and iter(given) is given:
                    given = list(given)
            except (Exception, SystemExit) as error:
                raise self._failure(positions, len(answers), error) from error
            answers.append(self._legal(positions, len(answers), board, given))
        return answers

    def _failure(self, positions: Positions, at: int, error: BaseException) -> InputError:
        return self._fault(positions, at, f"raised {describe(error)}", mending.after_exception(self._function, error))

    def _legal(self, positions: Positions, at: int, board: Board, given: Any) -> Answer:
        try:
            answer = read_answer(given)
        except (TypeError, ValueError, ArithmeticError):
            raise self._fault(positions, at, f"returned {reprlib.repr(given)}", _WANTED) from None
        for cell in spelled_out(answer)[0]:
            if not 0 <= cell < len(board):
                raise self._fault(positions, at, f"played {cell}", f"Cells are numbered 0 to {len(board) - 1}")
            if board[cell] != ".":
                advice = "That cell is taken" + mending.after_illegal_move(self._function, given, board)
                raise self._fault(positions, at, f"played {cell}", advice)
        return answer


def _differing(first: list[Answer], second: list[Answer]) -> int | None:
    return None if first == second else next(at for at, answer in enumerate(first) if answer != second[at])
