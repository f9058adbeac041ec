"""The marks that say which kind of bot a function is. Reading them imports no numba."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast

from ttt_fast.bots.finding import function_name
from ttt_fast.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])
JIT_MARK, _BATCH_MARK = "_ttt_fast_jit", "_ttt_fast_batch"


def batch(function: Function) -> Function:
    """Makes a player of a function of many boards.

    It gets an int8 array [n, rows, columns]: 1 for the mover's marks, -1 for the other's and 0 for open cells.
    It returns [n] cells, or [n, cells] weights of 0 or more, in which taken cells are ignored.
    Under gravity the weights may be [n, columns].
    """
    if not callable(function):
        raise InputError(f"batch takes a function, not {function!r:.60}")

    @wraps(function, updated=())
    def marked(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    marked.__name__ = function_name(function)
    setattr(marked, _BATCH_MARK, True)
    return cast(Function, marked)


def is_batch(function: Callable[..., Any]) -> bool:
    """Also true of a `functools.partial` of such a function, and of an object whose `__call__` is one."""
    if any(getattr(part, _BATCH_MARK, None) is True for part in (function, type(function).__call__)):
        return True
    return isinstance(function, partial) and is_batch(function.func)


def is_jit(function: Callable[..., Any]) -> bool:
    """Also true of a `functools.partial` of such a function."""
    return is_jit(function.func) if isinstance(function, partial) else getattr(function, JIT_MARK, None) is True
