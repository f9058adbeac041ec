"""What to tell the owner of a bot that fails because it was written for another program."""

from typing import Any

from ttt_fast.players.bots.adapters import Function, needed_parameters
from ttt_fast.players.bots.board import Board

_OF_ARRAYS = ("shape", "reshape", "astype", "ndim", "dtype")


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


def advice_after_exception(function: Function, board: Board, error: BaseException) -> str:
    """The line that mends a bot which expects another kind of board, if the exception suggests that."""
    name, needed = _called(function), needed_parameters(function)
    if isinstance(error, TypeError) and len(needed) > 1:
        takes, rest = ", ".join(needed), "".join(f", {each}=..." for each in needed[2:])
        cause = f"A bot is given only the board, and this one takes ({takes})"
        if board.variant == "gravity":
            line = f'{name}(b.grid(x=1, o=2, empty=0, bottom_up=True), 1 if b.turn == "X" else 2{rest})'
            return f"{cause}. For rows of 0, 1 and 2 from the bottom up, use `def choose(b): return {line}`"
        return f"{cause}. Use `def choose(b): return {name}(b, b.turn{rest})`, or `b.grid()` for a list of rows"
    if isinstance(error, AttributeError) and isinstance(error.obj, Board) and error.name in _OF_ARRAYS:
        return "The board is one flat string. For an array of many boards, put the function under `@ttt_fast.batch`"
    is_about_text = any(word in str(error) for word in ("string", "'str'", "'Board'"))
    if is_about_text and isinstance(error, TypeError | IndexError | AttributeError):
        line = f'def choose(b): return {name}(b.grid(empty=" "))'
        return f"The board is one flat string. For a list of rows, use `{line}`"
    return ""


def advice_after_illegal_move(function: Function, board: Board, given: Any) -> str:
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
