"""The player of a user's function of one board. It returns a cell, equally likely cells, or {cell: weight}."""

import inspect
import math
import operator
import reprlib
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, chain, islice
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast import progress
from ttt_fast.game import Cells, Game, Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Positions
from ttt_fast.kernels.base.keys import ABSENT, KeyIndex, Words, key_width
from ttt_fast.players.bots.board import Board, board_type
from ttt_fast.players.bots.bot import Bot, as_chances, as_fractions, why_illegal
from ttt_fast.players.bots.home import Home, describe
from ttt_fast.players.tabulation import MAX_ASKED, check_room
from ttt_fast.runtime.threads import check_stop

Weights = tuple[Any, ...]
Choices = tuple[Cells, Weights]  # the cells, ascending; and their weights, unless those are equal
Answer = int | Choices  # one cell alone is a bare number, which is much quicker to make
_ASKED_AT_ONCE = 4096
_ONE_IN = 16  # of the positions after the first MAX_ASKED is asked again
_SECONDS_BETWEEN_LOOKS = 0.02  # at whether the work is still wanted
_MOST_LISTED = 100_000  # cells in one answer, with its repeats
_WANTED = (
    "It must return a cell number, a list of them, "
    "or {cell: weight} with weights that are finite, are not negative, and add up to more than 0"
)


class BotError(Exception):
    """Its text says what the bot did, and then perhaps gives advice."""


class FunctionBot(Bot):
    """It serves one game and one first mover, so a board alone says whose turn it is."""

    most_asked = 10_000_000

    def __init__(self, name: str, function: Callable[[Board], Any], home: Home | None = None) -> None:
        super().__init__(name, function, home)
        self._memory: _Memory | None = None
        self._is_spot_checked = False

    @property
    def _repeats(self) -> str:
        if self._is_spot_checked:
            return f"one position in {_ONE_IN} or more was asked again"
        return super()._repeats

    def tabulates(self, start: Position) -> bool:
        return True

    def must_prove_again(self) -> bool:
        self._memory = None
        return super().must_prove_again()

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        with self._home.running(), self._seeded_by(draws):
            answers = self._ask(positions)
        if set(map(type, answers)) != {int}:
            answers = [_drawn_cell(answer, draw) for answer, draw in zip(answers, draws.tolist(), strict=True)]
        return np.array(answers)

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        memory = self._memory = self._memory or _Memory(positions.start.game)
        new = memory.new_among(positions)
        if len(new):
            check_room(self.name, positions.start.game, len(memory.boards) + len(new), self.most_asked)
            self._learn(new, memory)
        answers, answer_at = memory.recall(positions)
        choices = list(map(_spelled_out, answers))
        convert, kind = (as_fractions, np.object_) if numbers is np.object_ else (_as_floats, np.float64)
        at = np.arange(len(choices)).repeat([len(cells) for cells, _ in choices])
        played = np.fromiter(chain.from_iterable(cells for cells, _ in choices), np.int64)
        given = chain.from_iterable(convert(weights or (1,) * len(cells)) for cells, weights in choices)
        by_cell = np.zeros((positions.start.game.cells, len(choices)), kind)
        by_cell[played, at] = np.fromiter(given, kind)
        return np.ascontiguousarray(as_chances(by_cell, numbers)[positions.open_cells(), answer_at])

    def _learn(self, positions: Positions, memory: "_Memory") -> None:
        with progress.task(f"Asking {self.name}", len(positions)) as advance, self._home.running():
            for first in range(0, len(positions), _ASKED_AT_ONCE):
                some = positions[first : first + _ASKED_AT_ONCE]
                memory.add(some, self._check.steady(self._ask, self._ask_again, some))
                self._is_spot_checked |= len(memory.boards) > MAX_ASKED
                advance(len(some))

    def _ask(self, positions: Positions) -> list[Answer]:
        """Each is known to be legal."""
        game, function, answers = positions.start.game, self._function, list[Answer]()
        cells, next_look = 0 if game.has_gravity else game.cells, 0.0  # any open one below this is legal
        texts = np.full((len(positions), game.cells + 1), ord(" "), np.uint8)
        texts[:, :-1] = positions.boards()[:, None].view(np.uint8)
        for board in map(board_type(game, positions.mover), texts.tobytes().decode().split()):
            if monotonic() > next_look:
                check_stop()
                next_look = monotonic() + _SECONDS_BETWEEN_LOOKS
            try:
                given = function(board)
                if type(given) is int and 0 <= given < cells and board[given] == ".":  # by far the most common
                    answers.append(given)
                    continue
                given = _listed(given)
            except KeyboardInterrupt:
                raise
            except BotError as error:
                raise self._fault(positions, len(answers), *error.args) from None
            except BaseException as error:
                advice = _advice_after_exception(function, error)
                raise self._fault(positions, len(answers), f"raised {describe(error)}", advice) from error
            answers.append(self._legal(positions, len(answers), board, given))
        return answers

    def _ask_again(self, positions: Positions, before: list[Answer]) -> int | None:
        answers = self._ask(positions[: len(positions) // _ONE_IN + 1] if self._is_spot_checked else positions)
        if answers == before[: len(answers)]:
            return None
        return next(at for at, answer in enumerate(answers) if answer != before[at])

    def _legal(self, positions: Positions, at: int, board: Board, given: Any) -> Answer:
        try:
            answer = _read_answer(given)
        except (TypeError, ValueError, ArithmeticError):
            raise self._fault(positions, at, f"returned {reprlib.repr(given)}", _WANTED) from None
        for cell in _spelled_out(answer)[0]:
            is_open = 0 <= cell < len(board) and board[cell] == "."
            if not is_open or (positions.start.game.has_gravity and cell != board.drop(cell % board.size[1])):
                advice = why_illegal(positions.position(at), cell)
                advice += _advice_after_illegal_move(self._function, given, board)
                raise self._fault(positions, at, f"played {cell}", advice)
        return answer


class _Memory:
    """A bot's answers so far. Equal answers are kept once."""

    def __init__(self, game: Game) -> None:
        self.boards = KeyIndex(key_width(game.cells))
        self._number_at = np.zeros(0, np.int32)  # [board]: its answer's
        self._answers: list[Answer] = []
        self._numbers: dict[Answer, int] = {}

    def new_among(self, positions: Positions) -> Positions:
        """Each once."""
        new = positions[self.boards.find(positions.board_keys()) == ABSENT]
        different = KeyIndex(new.keys.shape[1], len(new))
        different.add(new.keys)
        return Positions(new.start, new.depth, different.keys)

    def add(self, positions: Positions, answers: list[Answer]) -> None:
        for answer in dict.fromkeys(answers):
            if answer not in self._numbers:
                self._numbers[answer] = len(self._answers)
                self._answers.append(answer)
        boards = self.boards.add(positions.board_keys())
        if len(self.boards) > len(self._number_at):
            self._number_at = np.resize(self._number_at, self.boards.room)
        self._number_at[boards] = list(map(self._numbers.__getitem__, answers))

    def recall(self, positions: Positions) -> tuple[list[Answer], Words]:
        """Their different answers, and which is each position's."""
        numbers, at = np.unique(self._number_at[self.boards.find(positions.board_keys())], return_inverse=True)
        return [self._answers[number] for number in numbers.tolist()], at


def _listed(given: Any) -> Any:
    """An array or a tensor as Python's own values, and any other iterable as a list."""
    if hasattr(given, "tolist"):
        return given.tolist()
    if isinstance(given, list | tuple | str | Mapping) or not isinstance(given, Iterable):
        return given
    cells = list(islice(given, _MOST_LISTED + 1))
    if len(cells) > _MOST_LISTED:
        raise BotError(f"returned more than {_MOST_LISTED:,} cells", "An iterator must end")
    return cells


def _read_answer(given: Any) -> Answer:
    """Raises TypeError, ValueError or ArithmeticError for anything else."""
    weights: Weights = ()
    if isinstance(given, Mapping):
        by_cell = {_cell(cell): _number(weight) for cell, weight in given.items() if weight != 0}
        cells = tuple(sorted(by_cell))
        weights = tuple(by_cell[cell] for cell in cells)
    else:
        cells = tuple(sorted(set(map(_cell, given if isinstance(given, list | tuple) else [given]))))
    if not cells or not all(0 < weight < math.inf for weight in weights):
        raise ValueError
    return (cells, weights) if len(cells) > 1 else cells[0]


def _cell(given: Any) -> int:
    if type(given) is bool:
        raise TypeError
    return operator.index(given)


def _spelled_out(answer: Answer) -> Choices:
    return ((answer,), ()) if isinstance(answer, int) else answer


def _drawn_cell(answer: Answer, draw: float) -> int:
    """One of an answer's cells, by a uniform number from 0 up to 1."""
    cells, weights = _spelled_out(answer)
    if not weights:
        return cells[int(draw * len(cells))]
    so_far = list(accumulate(map(float, _as_floats(weights))))
    return cells[bisect(so_far, draw * so_far[-1], hi=len(cells) - 1)]


def _number(weight: Any) -> Any:
    """Keeps the kinds of number that `as_fractions` can read exactly. Others, such as a tensor, become a float."""
    if isinstance(weight, float | np.floating | Decimal | Fraction):
        return weight
    return int(weight) if isinstance(weight, int | np.integer | np.bool_) else float(+weight)


def _as_floats(weights: Weights) -> Sequence[Any]:
    """Weights in the same proportions, none of which becomes 0 or infinite as a float."""
    with suppress(OverflowError):
        if float(min(weights)) > LEAST_CHANCE and float(max(weights)) < 1 / LEAST_CHANCE:
            return weights
    exact = as_fractions(weights)
    most = max(exact)
    return [max(float(weight / most), LEAST_CHANCE) for weight in exact]


def _advice_after_exception(function: Callable[..., Any], error: BaseException) -> str:
    """The line that mends a bot which expects another kind of board, if the exception suggests that."""
    name, needed = _called(function), _needed(function)
    if needed[:1] == ["self"]:
        return f"It is a method: give it as FILE.py:{function.__qualname__}, or from an instance of its class"
    if isinstance(error, TypeError) and len(needed) > 1:
        arguments = ", ".join(["b", "b.turn", *(f"{each}=..." for each in needed[2:])])
        return (
            f"A bot is given only the board, and this one takes ({', '.join(needed)}). "
            f"Use `def choose(b): return {name}({arguments})`, with `b.grid()` for `b` if it wants a list of rows"
        )
    is_about_text = any(word in str(error) for word in ("string", "'str'", "'Board'"))
    if is_about_text and isinstance(error, TypeError | IndexError | AttributeError):
        line = f'def choose(b): return {name}(b.grid(empty=" "))'
        return f"The board is one flat string. For a list of rows, use `{line}`"
    return ""


def _advice_after_illegal_move(function: Callable[..., Any], given: Any, board: Board) -> str:
    """The line that mends a bot which returns a row and a column, if the answer may be that."""
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    if not is_pair or not all(0 <= index < length for index, length in zip(given, board.size, strict=True)):
        return ""
    return (
        f". The answer ({given[0]}, {given[1]}) is read as two cells to choose from. "
        f"If it is a row and a column, use `def choose(b): return b.cell(*{_called(function)}(b))`"
    )


def _called(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() and name != "choose" else "your_function"


def _needed(function: Callable[..., Any]) -> list[str]:
    """The parameters that have no default."""
    try:
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    except ValueError:  # some built-in functions do not say
        return []
    return [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
