"""Turns a bot's answers for many boards into moves and chances, and refuses those that are neither."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Positions
from ttt_fast.kernels.base.keys import ABSENT, Words


class BotFaultError(InputError):
    fault: tuple[str, str]  # what the bot did, and the advice


def fault_of(name: str, position: Position, what: str, advice: str = "") -> InputError:
    board = f"{position} ({'XO'[position.mover]} to move)"  # a full stop right after it would look like a cell
    error = BotFaultError(f"the bot {name} {what} on the board {board}. {advice}".strip())
    error.fault = what, advice
    return error


def as_chances(weights: Array, numbers: Numbers) -> Array:
    """What `Policy.weights` returns, from weights[move, position] in any proportion."""
    if numbers is np.int64:
        return (weights != 0).astype(np.int64)
    totals = weights.sum(0)
    chances = weights / np.where(totals != 0, totals, 1)  # a forfeit has no weights
    return chances if numbers is np.object_ else np.where(weights != 0, chances.clip(LEAST_CHANCE), 0)


def as_fractions(weights: Iterable[Any]) -> list[Fraction]:
    """A float is read by way of its text, so that 0.1 is a tenth and not the nearest binary fraction."""
    return [Fraction(weight if isinstance(weight, Rational | Decimal) else str(weight)) for weight in weights]


def drawn_from(name: str, positions: Positions, given: Array, draws: NDArray[np.float64]) -> Words:
    if given.ndim == 1:
        return given
    cells = positions.drawn_by_cell(given, draws)
    _refuse(name, positions, cells == ABSENT)
    return cells


def legal_cells(positions: Positions, given: Array) -> tuple[Array, int | None]:
    """Under gravity, a column becomes the cell where its mark lands. With the first position whose cell is illegal."""
    game = positions.start.game
    if game.has_gravity:
        is_column = (given >= 0) & (given < game.columns)
        columns = np.where(is_column, given, 0).astype(np.int64)
        open_rows = (positions.grids()[np.arange(len(given)), :, columns] == 0).sum(1)
        given = np.where(is_column, (open_rows - 1).clip(0) * game.columns + columns, given.astype(np.int64))
    return given, positions.first_illegal(given)


def open_weights(name: str, positions: Positions, given: Array) -> Array:
    """[move, position], in any proportion."""
    cells = positions.open_cells()
    if given.ndim == 1:
        return np.ascontiguousarray(cells == given, np.float32)
    weights = np.ascontiguousarray(np.take_along_axis(given.T, cells, 0))
    if positions.start.game.has_gravity:
        weights[~positions.playable()] = 0
    _refuse(name, positions, ~(np.isfinite(weights) & (weights >= 0)).all(0) | ~weights.any(0))
    return weights


def policy_weights(positions: Positions, parts: list[Array], numbers: Numbers) -> Array:
    """What `Policy.weights` returns, from the `open_weights` of the positions, in parts."""
    weights = np.concatenate(parts, 1) if parts else np.zeros((positions.move_count, 0))
    if numbers is np.object_:
        values, at = np.unique(weights, return_inverse=True)
        return as_chances(np.array(as_fractions(values), np.object_)[at], numbers)
    scaled = (weights / weights.max(0).astype(np.float64)).clip(LEAST_CHANCE)
    return as_chances(np.where(weights != 0, scaled, 0), numbers)


def parts_of(positions: Positions) -> list[Positions]:
    """Few enough at a time that their arrays stay small."""
    count = (1 << 18) // positions.start.game.cells
    return [positions[first : first + count] for first in range(0, len(positions), count)]


def bad_weights(name: str, position: Position) -> InputError:
    advice = (
        "The weights of playable cells must be finite, not negative, and not all 0. "
        "Give scores a softmax, or an argmax over those cells"
    )
    return fault_of(name, position, "gave weights that are no chances", advice)


def _refuse(name: str, positions: Positions, is_bad: NDArray[np.bool_]) -> None:
    if is_bad.any():
        raise bad_weights(name, positions.position(int(is_bad.argmax())))
