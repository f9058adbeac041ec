"""Calls a user's function of one board, and reads its answers. This runs in the same process as the bot."""

import inspect
import math
import operator
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from ttt_fast.game import Cells, Game, Position
from ttt_fast.players.bots.board import Board, board_type
from ttt_fast.players.bots.generators import Seeding
from ttt_fast.players.bots.home import describe
from ttt_fast.runtime.threads import check_stop

Weights = tuple[Any, ...]
Choices = tuple[Cells, Weights]  # the cells, ascending; and their weights, unless those are equal
Answer = int | Choices  # one cell alone is a bare number, which is much quicker to make
_SECONDS_BETWEEN_LOOKS = 0.02  # at whether the work is still wanted
_MOST_LISTED = 100_000  # cells in one answer, with its repeats
_OF_ARRAYS = ("shape", "reshape", "astype", "ndim", "dtype")
_WANTED = (
    "It must return a cell number, a list of them, "
    "or {cell: weight} with weights that are finite, are not negative, and add up to more than 0"
)


class BotError(Exception):
    """What a bot did in place of answering."""

    def __init__(self, what: str, advice: str = "", is_fatal: bool = False, is_late: bool = False) -> None:
        super().__init__(what, advice, is_fatal, is_late)
        self.what, self.advice, self.is_late = what, advice, is_late
        self.is_fatal = is_fatal  # to its process
        self.is_costly = is_fatal or is_late


def too_late(seconds: float, advice: str = "", is_fatal: bool = False) -> BotError:
    return BotError(f"gave no answer in {seconds:.3g} seconds", advice, is_fatal, is_late=True)


class Question(NamedTuple):
    game: Game
    mover: int
    boards: str  # flat, with spaces between them
    seeding: Seeding
    seconds: float = math.inf  # for each board
    forgives: bool = False  # whether to go on after a fault that has cost no time


class Reply(NamedTuple):
    answers: Any
    has_drawn: bool = False  # from a generator that was watched
    took_entropy: bool = False
    seconds: float = 0
    slowest: float = 0


# A *clock* is a few floats that another thread or process can read: when the answer is due, the index of its board,
# and the seconds of all the question's moves and of its slowest. Moves are timed only if they have a limit.
Clock = Any
DUE, INDEX, TOTAL, SLOWEST = range(4)
CLOCK_BYTES = 4 * 8


def new_clock(memory: Any = None) -> Clock:
    return memoryview(memory or bytearray(CLOCK_BYTES)).cast("d")


def answers_of(function: Callable[[Board], Any], question: Question, clock: Clock) -> Iterator[Answer | BotError]:
    """For each board in turn, up to the first fault that is not forgiven. Each answer is known to be legal."""
    game, seconds, is_timed = question.game, question.seconds, question.seconds < math.inf
    cells, next_look = 0 if game.has_gravity else game.cells, 0.0  # any open one below this is legal
    for index, board in enumerate(map(board_type(game, question.mover), question.boards.split())):
        began = monotonic()
        clock[INDEX] = index
        if is_timed:
            clock[DUE] = began + seconds
        if began > next_look:
            check_stop()
            next_look = began + _SECONDS_BETWEEN_LOOKS
        try:
            answer = function(board)
            if not (type(answer) is int and 0 <= answer < cells and board[answer] == "."):  # by far the most common
                answer = _legal(function, game, board, _listed(answer))
        except KeyboardInterrupt:
            raise
        except BotError as error:
            answer = error
        except BaseException as error:
            answer = BotError(f"raised {describe(error)}", _advice_after_exception(function, error))
            answer.__cause__ = error
        if is_timed:
            ended = monotonic()
            clock[TOTAL] += ended - began
            if ended > clock[DUE]:
                answer = too_late(seconds, is_fatal=type(answer) is BotError and answer.is_fatal)
            elif ended - began > clock[SLOWEST]:
                clock[SLOWEST] = ended - began
        yield answer
        if type(answer) is BotError and (answer.is_costly or not question.forgives):
            return


def _legal(function: Callable[[Board], Any], game: Game, board: Board, given: Any) -> Answer:
    try:
        answer = _read_answer(given)
    except (TypeError, ValueError, ArithmeticError):
        raise BotError(f"returned {reprlib.repr(given)}", _WANTED) from None
    for cell in spelled_out(answer)[0]:
        is_open = 0 <= cell < len(board) and board[cell] == "."
        if not is_open or (game.has_gravity and cell != board.drop(cell % game.columns)):
            advice = why_illegal(Position.from_flat(game, board), cell)
            raise BotError(f"played {cell}", advice + _advice_after_illegal_move(function, given, board))
    return answer


def why_illegal(position: Position, cell: int) -> str:
    if not 0 <= cell < position.game.cells:
        return f"Cells are numbered 0 to {position.game.cells - 1}"
    if cell in position.open_cells:
        legal = ", ".join(map(str, position.legal_moves))
        return f"Under gravity only these cells can be played: {legal}. A bot returns a cell's number, not a column's"
    return "That cell is taken"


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


def spelled_out(answer: Answer) -> Choices:
    return ((answer,), ()) if isinstance(answer, int) else answer


def _number(weight: Any) -> Any:
    """Keeps the kinds of number that `as_fractions` can read exactly. Others, such as a tensor, become a float.

    A subclass becomes its base, since the process that gets the answer may not have the bot's classes.
    """
    if isinstance(weight, np.floating):
        return weight.dtype.type(weight)
    if isinstance(weight, Decimal):
        return Decimal(weight)
    if isinstance(weight, Fraction):
        return Fraction(weight)
    return int(weight) if isinstance(weight, int | np.integer | np.bool_) else float(+weight)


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
    if isinstance(error, AttributeError) and isinstance(error.obj, Board) and error.name in _OF_ARRAYS:
        return "The board is one flat string. For an array of many boards, put the function under `@ttt_fast.batch`"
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
