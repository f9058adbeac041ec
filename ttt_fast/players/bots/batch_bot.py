"""The player of a user's function of many boards, such as a network."""

import reprlib
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Positions
from ttt_fast.kernels.base.keys import ABSENT, Words
from ttt_fast.players.bots.bot import Bot, as_chances, as_fractions
from ttt_fast.players.bots.finding import function_name
from ttt_fast.players.bots.home import blaming, describe
from ttt_fast.players.tabulation import FEW_PLACES

Function = TypeVar("Function", bound=Callable[..., Any])
_MARK = "_ttt_fast_batch"
_CELLS_AT_ONCE = 1 << 18
_WANTED = (
    "The weights of open cells must be finite, not negative, and not all 0. "
    "Give scores a softmax, or an argmax over the open cells"
)


def batch(function: Function) -> Function:
    """Makes a player of a function of many boards.

    It gets an int8 array [n, rows, columns]: 1 for the mover's marks, -1 for the other's and 0 for open cells.
    It returns [n] cells, or [n, cells] weights of 0 or more, in which taken cells are ignored.
    """
    if not callable(function):
        raise InputError(f"batch takes a function, not {function!r:.60}")

    @wraps(function, updated=())
    def marked(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    marked.__name__ = function_name(function)
    setattr(marked, _MARK, True)
    return cast(Function, marked)


def is_batch(function: Callable[..., Any]) -> bool:
    """Also true of a `functools.partial` of such a function, and of an object whose `__call__` is one."""
    if any(getattr(part, _MARK, None) is True for part in (function, type(function).__call__)):
        return True
    return isinstance(function, partial) and is_batch(function.func)


class BatchBot(Bot):
    def tabulates(self, start: Position) -> bool:
        return len(start.open_cells) <= FEW_PLACES

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        with self._home.running(), self._seeded_by(draws):
            given = self._ask(positions)
        if given.ndim == 1:
            return given
        cells = positions.drawn_cells(given, draws)
        self._refuse_bad_weights(positions, cells == ABSENT)
        return cells

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        count = _CELLS_AT_ONCE // positions.start.game.cells
        with self._home.running():
            parts = [
                self._check.steady(self._open_weights, _differing, positions[first : first + count])
                for first in range(0, len(positions), count)
            ]
        weights = np.concatenate(parts, 1) if parts else np.zeros((positions.move_count, 0))
        if numbers is np.object_:
            values, at = np.unique(weights, return_inverse=True)
            return as_chances(np.array(as_fractions(values), np.object_)[at], numbers)
        scaled = (weights / weights.max(0).astype(np.float64)).clip(LEAST_CHANCE)
        return as_chances(np.where(weights != 0, scaled, 0), numbers)

    def _open_weights(self, positions: Positions) -> Array:
        """[move, position]"""
        given, cells = self._ask(positions), positions.open_cells()
        if given.ndim == 1:
            return np.ascontiguousarray(cells == given, np.float32)
        weights = np.ascontiguousarray(np.take_along_axis(given.T, cells, 0))
        self._refuse_bad_weights(positions, ~(np.isfinite(weights) & (weights >= 0)).all(0) | ~weights.any(0))
        return weights

    def _refuse_bad_weights(self, positions: Positions, is_bad: NDArray[np.bool_]) -> None:
        if is_bad.any():
            raise self._fault(positions, int(is_bad.argmax()), "gave weights that are no chances", _WANTED)

    def _ask(self, positions: Positions) -> Array:
        """[position]: legal cells. Or [position, cell]: weights as floats, not yet checked."""
        grids, cells = positions.grids(), positions.start.game.cells
        boards = f"boards of shape {grids.shape}"
        with blaming(lambda error: InputError(f"the bot {self.name} raised {describe(error)} on {boards}")):
            given = self._function(grids)
            found = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given)
        if found.shape in ((len(grids), cells), grids.shape) and found.dtype.kind in "biuf":
            floats = np.float32 if found.dtype == np.float32 else np.float64
            return np.ascontiguousarray(found, floats).reshape(-1, cells)
        if found.shape != (len(grids),) or found.dtype.kind not in "iu":
            what = f"{found.dtype} of shape {found.shape}" if found.ndim else reprlib.repr(given)
            raise InputError(
                f"the bot {self.name} returned {what} for {boards}. It must return whole cell "
                f"numbers of shape ({len(grids)},), or weights of shape ({len(grids)}, {cells})"
            )
        at = positions.first_illegal(found)
        if at is not None:
            raise self._fault(positions, at, f"played {found[at]}", "That is not an open cell")
        return found.astype(np.int64)


def _differing(first: Array, second: Array) -> int | None:
    """A network's sums may be rounded in another order each time, which is not sampling."""
    differs = ~np.isclose(first, second, rtol=1e-5, atol=0).all(0)
    return int(differs.argmax()) if differs.any() else None
