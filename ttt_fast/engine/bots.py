"""The policy of a user's function."""

import importlib.util
import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ttt_fast import progress
from ttt_fast.engine.positions import Array, Numbers, Policy, Positions
from ttt_fast.errors import InputError, TooLargeError
from ttt_fast.game.game import Game

MAX_ASKED = 1_000_000
_CHECK_FIRST, _CHECK_EVERY = 20, 50

Answer = tuple[tuple[int, Fraction], ...]  # cells, ascending, with their chances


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
    place = "" if last.filename.startswith("<") else f" ({Path(last.filename).name}, line {last.lineno})"
    return f"{type(error).__name__}: {error}{place}"


class Bot(Policy):
    calls_python = True

    def __init__(self, name: str, function: Callable[[str], Any], game: Game) -> None:
        self.name, self._function, self._game = name, function, game
        self._answers: dict[str, Answer] = {}

    def check_room(self, positions: int) -> None:
        if positions > MAX_ASKED:
            raise TooLargeError(
                f"the bot {self.name} can meet more than {MAX_ASKED:,} positions on {self._game.size}, "
                "which is the most "
                "that a bot is asked. Use a smaller board, --from a later position, or write it as rules."
            )

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        boards = [board.decode() for board in positions.boards()]
        new = [board for board in dict.fromkeys(boards) if board not in self._answers]
        self.check_room(len(self._answers) + len(new))
        with progress.task(f"Asking {self.name}", len(new)) as advance:
            for board in new:
                self._learn(board)
                advance(1)
        at, cells, chances = zip(
            *((i, *choice) for i, b in enumerate(boards) for choice in self._answers[b]), strict=True
        )
        by_cell = np.zeros((self._game.cells, len(boards)), numbers)
        by_cell[cells, at] = 1 if numbers is np.int64 else chances
        return np.ascontiguousarray(np.take_along_axis(by_cell, positions.open_cells(), 0))

    def _learn(self, board: str) -> None:
        answer, asked = self._ask(board), len(self._answers)
        if (asked < _CHECK_FIRST or asked % _CHECK_EVERY == 0) and (again := self._ask(board)) != answer:
            first, second = ([cell for cell, _ in each] for each in (answer, again))
            raise self._fault(
                board, f"gave two different answers, {first} and {second}", "A random bot must return all its choices"
            )
        self._answers[board] = answer

    def _ask(self, board: str) -> Answer:
        try:
            given = self._function(board)
            if isinstance(given, Iterable) and iter(given) is given:
                given = list(given)
        except (Exception, SystemExit) as error:
            raise self._fault(board, f"raised {_describe(error)}") from error
        try:
            answer = _normalised(_weighted_cells(given))
        except (TypeError, ValueError):
            advice = (
                "It must return a cell number, a list of them, "
                "or {cell: weight} with weights that add up to more than 0"
            )
            raise self._fault(board, f"returned {given!r:.80}", advice) from None
        for cell, _ in answer:
            if not 0 <= cell < len(board):
                raise self._fault(board, f"played {cell}", f"Cells are numbered 0 to {len(board) - 1}")
            if board[cell] != ".":
                raise self._fault(board, f"played {cell}", "That cell is taken")
        return answer

    def _fault(self, board: str, what: str, advice: str = "") -> InputError:
        width = self._game.columns
        rows = "/".join(board[i : i + width] for i in range(0, len(board), width))
        return InputError(f"the bot {self.name} {what} on the board {rows} (given as {board!r}). {advice}".strip())


def _weighted_cells(given: Any) -> tuple[tuple[int, Any], ...]:
    if not isinstance(given, Mapping):
        given = dict.fromkeys(given if isinstance(given, Iterable) else [given], 1)
    if any(isinstance(cell, bool) for cell in given):
        raise TypeError
    return tuple((operator.index(cell), weight) for cell, weight in given.items())


@lru_cache(1 << 16)
def _normalised(weighted: tuple[tuple[int, Any], ...]) -> Answer:
    # By way of its text, 0.1 is a tenth and not the nearest binary fraction.
    weights = {cell: Fraction(str(+weight)) for cell, weight in weighted if weight != 0}
    if min(weights.values()) < 0:
        raise ValueError
    total = sum(weights.values())
    return tuple((cell, weights[cell] / total) for cell in sorted(weights))
