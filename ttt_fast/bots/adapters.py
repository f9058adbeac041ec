"""Bots that were written for another program: the named adapters of `BOT via ADAPTER`, and advice on which to use."""

import inspect
import operator
import reprlib
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.questions import BotError
from ttt_fast.errors import InputError

Function = Callable[..., Any]
_OF_ARRAYS = ("shape", "reshape", "astype", "ndim", "dtype")


class _Struct(dict[str, Any]):
    """Its items are also its attributes."""

    def __init__(self, **items: Any) -> None:
        super().__init__(items)
        self.__dict__ = self


def _kaggle(agent: Function, board: BotBoard) -> int:
    """Mark 1 is that of whoever moved first. The times are Kaggle's own defaults, and not our clock."""
    ply, (rows, columns) = len(board) - board.count("."), board.size
    if board.variant == "gravity":
        spare, settings = 60, {"episodeSteps": 1000, "actTimeout": 2, "timeout": 2}
    else:
        spare, settings = 2, {"episodeSteps": len(board) + 1, "actTimeout": 1}
    marks = [mark for row in _grid(board, 1, 2, 0) for mark in row]
    observation = _Struct(remainingOverageTime=spare, step=ply, board=marks, mark=1 + ply % 2)
    configuration = _Struct(**settings, runTimeout=1200, agentTimeout=spare, rows=rows, columns=columns, inarow=board.k)
    takes = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
    return _action(board, agent(*(observation, configuration)[: takes or 2]))


def _cs50(minimax: Function, board: BotBoard) -> int:
    """X is whoever moved first, since the exercise finds the mover by counting."""
    answer = minimax(_grid(board, "X", "O", None))
    try:
        return board.cell(*answer)
    except (TypeError, IndexError):
        raise BotError(f"returned {reprlib.repr(answer)}", "It must return a (row, column) on the board") from None


def _pettingzoo(policy: Function, board: BotBoard) -> int:
    """A second parameter gets the mask if its name says so, and else the agent's name."""
    own, other = ([1, 0], [0, 1]) if board.turn == "X" else ([0, 1], [1, 0])
    planes = np.array(board.grid(own, other, [0, 0]), np.int8)
    is_open = planes.sum(2) == 0
    mask = (is_open[0] if board.variant == "gravity" else is_open.ravel()).astype(np.int8)
    observation, second = {"observation": planes, "action_mask": mask}, needed_parameters(policy)[1:2]
    if not second:
        return _action(board, policy(observation))
    if "mask" in second[0]:
        return _action(board, policy(planes, mask))
    number = (len(board) - board.count(".")) % 2 + (board.variant != "gravity")  # tictactoe_v3 counts from 1
    return _action(board, policy(observation, f"player_{number}"))


def _grid(board: BotBoard, first: Any, second: Any, empty: Any) -> list[list[Any]]:
    x_was_first = (board.turn == "X") == ((len(board) - board.count(".")) % 2 == 0)
    return board.grid(first, second, empty) if x_was_first else board.grid(second, first, empty)


def _action(board: BotBoard, answer: Any) -> int:
    kind, count = ("column", board.size[1]) if board.variant == "gravity" else ("cell", len(board))
    action = answer.item() if hasattr(answer, "item") and np.size(answer) == 1 else answer
    if type(action) is bool or not hasattr(action, "__index__") or not 0 <= operator.index(action) < count:
        raise BotError(f"returned {reprlib.repr(answer)}", f"It must return one {kind}, from 0 to {count - 1}")
    return operator.index(action)


ADAPTERS = {"kaggle": _kaggle, "cs50": _cs50, "pettingzoo": _pettingzoo}


def adapted(adapter: str, bot: Any, source: str) -> Function:
    """`bot` is the file's module, or what follows its colon."""
    if isinstance(bot, ModuleType):
        if adapter == "pettingzoo":
            raise InputError(f"name the function, as in '{source}:policy via pettingzoo'")
        bot = last_callable(bot) if adapter == "kaggle" else vars(bot).get("minimax")
    if not callable(bot):
        raise InputError(f"{source} has no function{' named minimax' * (adapter == 'cs50')} for the adapter {adapter}")
    return partial(ADAPTERS[adapter], bot)


def last_callable(module: ModuleType) -> Function | None:
    return next(filter(callable, reversed(vars(module).values())), None)


def needed_parameters(function: Function) -> list[str]:
    """Those that have no default."""
    try:
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    except ValueError:  # some built-in functions do not say
        return []
    return [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def adapter_advice(function: Any, name: str) -> str:
    """Empty unless its name, its parameters or the words in its code point to a named adapter."""
    code = getattr(function, "__code__", None)
    if not code:
        return ""
    needed = needed_parameters(function)
    words = {*code.co_names, *needed, *(each for each in code.co_consts if isinstance(each, str))}
    if "action_mask" in words:
        adapter, program = "pettingzoo", "PettingZoo"
    elif words & {"obs", "observation", "inarow"} or any(each.startswith("conf") for each in needed[1:2]):
        adapter, program = "kaggle", "Kaggle"
    elif code.co_name == "minimax" and len(needed) == 1:
        adapter, program = "cs50", "CS50"
    else:
        return ""
    bot = name if ":" in name or name.endswith(".py") else f"FILE.py:{name}"
    return f'If it was written for {program}, give it as "{bot} via {adapter}"'


def advice_after_exception(function: Function, board: BotBoard, error: BaseException) -> str:
    """The line that mends a bot which expects another kind of board, if the exception suggests that."""
    name, needed = _called(function), needed_parameters(function)
    if isinstance(error, TypeError) and len(needed) > 1:
        takes, rest = ", ".join(needed), "".join(f", {each}=..." for each in needed[2:])
        cause = f"A bot is given only the board, and this one takes ({takes})"
        if board.variant == "gravity":
            line = f'{name}(b.grid(x=1, o=2, empty=0, bottom_up=True), 1 if b.turn == "X" else 2{rest})'
            return f"{cause}. For rows of 0, 1 and 2 from the bottom up, use `def choose(b): return {line}`"
        return f"{cause}. Use `def choose(b): return {name}(b, b.turn{rest})`, or `b.grid()` for a list of rows"
    if isinstance(error, AttributeError) and isinstance(error.obj, BotBoard) and error.name in _OF_ARRAYS:
        return "The board is one flat string. For an array of many boards, put the function under `@ttt_fast.batch`"
    is_about_text = any(word in str(error) for word in ("string", "'str'", "'Board'"))
    if is_about_text and isinstance(error, TypeError | IndexError | AttributeError):
        line = f'def choose(b): return {name}(b.grid(empty=" "))'
        return f"The board is one flat string. For a list of rows, use `{line}`"
    return ""


def advice_after_illegal_move(function: Function, board: BotBoard, given: Any) -> str:
    """The line that mends a bot which returns a row and a column, if the answer may be that."""
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    if not is_pair or not all(0 <= index < length for index, length in zip(given, board.size, strict=True)):
        return ""
    return (
        f". The answer ({given[0]}, {given[1]}) is read as two cells to choose from. "
        f"If it is a row and a column, use `def choose(b): return b.cell(*{_called(function)}(b))`"
    )


def _called(function: Function) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() and name != "choose" else "your_function"
