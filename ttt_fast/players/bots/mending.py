"""For a bot with habits of its own: the one line that makes it fit."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ttt_fast.players.bots.board import Board


def after_exception(function: Callable[..., Any], error: BaseException) -> str:
    """Empty unless the exception is one that a different idea of the board would cause."""
    name, needed = _called(function), _needed(function)
    if needed[:1] == ["self"]:
        return f"It is a method: give it as FILE.py:{function.__qualname__}, or from an instance of its class"
    if isinstance(error, TypeError) and len(needed) > 1:
        arguments = ", ".join(["b", *["b.turn", *(f"{each}=..." for each in needed[2:])]])
        return (
            f"A bot is given only the board, and this one takes ({', '.join(needed)}). "
            f"Use `def choose(b): return {name}({arguments})`, with `b.grid()` for `b` if it wants a list of rows"
        )
    if isinstance(error, TypeError | IndexError | AttributeError) and any(
        word in str(error) for word in ("string", "'str'", "'Board'")
    ):
        return (
            f'The board is one flat string. For a list of rows, use `def choose(b): return {name}(b.grid(empty=" "))`'
        )
    return ""


def after_illegal_move(function: Callable[..., Any], given: Any, board: Board) -> str:
    """Empty unless the answer may be a row and a column."""
    is_pair = isinstance(given, tuple | list | np.ndarray) and np.shape(given) == (2,)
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
