"""Rates, their intervals, and exact odds, as results give them. Standard library only."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any

from ttt_fast.results.base import Result
from ttt_fast.results.fields import Interval, Odds, optional

GROUPINGS = ("opening", "length")
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


@dataclass(frozen=True, repr=False, kw_only=True)
class Group(Result):
    """The games with one first move, or of one length."""

    cell: int | None = optional()
    length: int | None = optional()
    share: float
    counts: Odds[int] | None = optional()
    rates: Odds[float]
    intervals: Odds[Interval] | None = optional()
    fractions: Odds[Fraction] | None = optional()


def mean_length(groups: Iterable[Group]) -> float:
    return sum(group.share * (group.length or 0) for group in groups)


def wilson(count: float, games: int) -> Interval:
    """The 95% Wilson score interval of a rate."""
    middle = (count + Z_95**2 / 2) / (games + Z_95**2)
    reach = Z_95 * math.sqrt(count * (games - count) / games + Z_95**2 / 4) / (games + Z_95**2)
    return middle - reach if count else 0.0, middle + reach if count < games else 1.0


def rates_of(counts: Odds[int]) -> Odds[float]:
    return Odds(*(count / sum(counts) for count in counts))


def intervals_of(counts: Odds[int]) -> Odds[Interval]:
    return Odds(*(wilson(count, sum(counts)) for count in counts))


def as_chance(number: Any) -> float:
    """As a float from 0 to 1, which is 0 only for what cannot happen."""
    return min(max(float(number), math.ulp(0)), 1.0) if number else 0.0


def chances_of(odds: Iterable[Any]) -> Odds[float]:
    return Odds(*map(as_chance, odds))


def fractions_of(odds: Iterable[Any]) -> Odds[Fraction] | None:
    """None unless the odds were computed as fractions."""
    return Odds(*map(Fraction, odds)) if all(isinstance(each, Rational) for each in odds) else None
