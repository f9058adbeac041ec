"""The player of a user's function."""

import importlib.util
import math
import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.errors import InputError
from ttt_fast.game.game import Cells, Game
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.players.player import PolicyPlayer
from ttt_fast.players.tabulation import check_room

_CHECK_FIRST, _CHECK_EVERY = 20, 50

Answer = tuple[Cells, tuple[Any, ...]]  # cells, ascending, and their weights unless they are equal


def load_function(path: Path, name: str) -> Callable[[str], Any]:
    if not path.is_file():
        raise InputError(f"there is no bot file {path}")
    spec = importlib.util.spec_from_file_location(f"ttt_bot_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.resolve().parent))  # so that it can import its neighbours
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path}: {_describe(error)}") from error
    if not callable(getattr(module, name, None)):
        raise InputError(f"{path} has no function named {name!r}")
    return getattr(module, name)


def _describe(error: BaseException) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = (
        ""
        if last.filename.startswith("<") or last.filename == __file__
        else f" ({Path(last.filename).name}, line {last.lineno})"
    )
    return f"{type(error).__name__}: {error}{place}"


class Bot(PolicyPlayer):
    calls_python = tabulates = True

    def __init__(self, name: str, function: Callable[[str], Any], game: Game) -> None:
        self.name, self._function, self._game = name, function, game
        self._answers: dict[str, Answer] = {}
        self._shared: dict[Answer, Answer] = {}  # equal answers are kept once

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        boards = [board.decode() for board in positions.boards()]
        new = [board for board in dict.fromkeys(boards) if board not in self._answers]
        check_room(self.name, self._game, len(self._answers) + len(new))
        with progress.task(f"Asking {self.name}", len(new)) as advance:
            for board in new:
                self._learn(board)
                advance(1)
        answers = [self._answers[board] for board in boards]
        at = np.arange(len(boards)).repeat([len(cells) for cells, _ in answers])
        given = chain.from_iterable(weights or (1,) * len(cells) for cells, weights in answers)
        by_cell = np.zeros((self._game.cells, len(boards)), np.object_ if numbers is np.object_ else np.float64)
        # By way of its text, 0.1 is a tenth and not the nearest binary fraction.
        by_cell[np.fromiter(chain.from_iterable(cells for cells, _ in answers), np.int64), at] = np.fromiter(
            (Fraction(str(weight)) for weight in given) if numbers is np.object_ else given, by_cell.dtype
        )
        weights = np.ascontiguousarray(np.take_along_axis(by_cell, positions.open_cells(), 0))
        return (weights != 0).astype(np.int64) if numbers is np.int64 else weights / weights.sum(0)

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
            raise self._fault(board, f"raised {_describe(error)}") from error
        try:
            answer = _as_answer(given)
        except (TypeError, ValueError, OverflowError):
            advice = (
                "It must return a cell number, a list of them, "
                "or {cell: weight} with weights that add up to more than 0"
            )
            raise self._fault(board, f"returned {given!r:.80}", advice) from None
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


def _as_answer(given: Any) -> Answer:
    """Raises TypeError or ValueError for what is none."""
    weights: tuple[Any, ...] = ()
    if isinstance(given, Mapping):
        given, weights = zip(*sorted((cell, +weight) for cell, weight in given.items() if weight != 0), strict=True)
        if not all(weight > 0 for weight in weights) or not math.isfinite(sum(weights)):
            raise ValueError
    cells = list(given) if isinstance(given, Iterable) else [given]
    if not cells or bool in map(type, cells):
        raise ValueError
    return tuple(sorted(set(map(operator.index, cells)))), weights
