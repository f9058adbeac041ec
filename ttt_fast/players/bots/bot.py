"""What the players that run a user's own code have in common."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers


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
