"""What a bot may return: a cell, several equally likely cells, or {cell: weight}."""

import math
import operator
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from numbers import Rational
from typing import Any

import numpy as np

from ttt_fast.game import Cells
from ttt_fast.graph.positions import LEAST_CHANCE

Weights = tuple[Any, ...]
Choices = tuple[Cells, Weights]  # the cells, ascending; and their weights, unless those are equal
Answer = int | Choices  # one cell alone is a bare number, which is much quicker to make


def read_answer(given: Any) -> Answer:
    """Raises TypeError, ValueError or ArithmeticError for anything else."""
    weights: Weights = ()
    if isinstance(given, Mapping):
        given, weights = zip(
            *sorted((cell, _number(weight)) for cell, weight in given.items() if weight != 0), strict=True
        )
        if not all(0 < weight < math.inf for weight in weights):
            raise ValueError
    cells = list(given) if isinstance(given, Iterable) else [given]
    if not cells or bool in map(type, cells):
        raise ValueError
    different = tuple(sorted(set(map(operator.index, cells))))
    return (different, weights) if different[1:] else different[0]


def spelled_out(answer: Answer) -> Choices:
    return ((answer,), ()) if isinstance(answer, int) else answer


def drawn_cell(answer: Answer, draw: float) -> int:
    """One of an answer's cells, by a uniform number from 0 up to 1."""
    cells, weights = spelled_out(answer)
    if not weights:
        return cells[int(draw * len(cells))]
    so_far = list(accumulate(map(float, as_floats(weights))))
    return cells[bisect(so_far, draw * so_far[-1], hi=len(cells) - 1)]


def _number(weight: Any) -> Any:
    """Keeps the kinds of number that `as_fractions` can read exactly. Others, such as a tensor, become a float."""
    if isinstance(weight, float | np.floating | Decimal | Fraction):
        return weight
    return int(weight) if isinstance(weight, int | np.integer | np.bool_) else float(+weight)


def as_fractions(weights: Weights) -> list[Fraction]:
    """A float is read by way of its text, so that 0.1 is a tenth and not the nearest binary fraction."""
    return [Fraction(weight if isinstance(weight, Rational | Decimal) else str(weight)) for weight in weights]


def as_floats(weights: Weights) -> Sequence[Any]:
    """Weights in the same proportions, none of which becomes 0 or infinite as a float."""
    with suppress(OverflowError):
        if float(min(weights)) > LEAST_CHANCE and float(max(weights)) < 1 / LEAST_CHANCE:
            return weights
    most = max(exact := as_fractions(weights))
    return [max(float(weight / most), LEAST_CHANCE) for weight in exact]
