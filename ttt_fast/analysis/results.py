"""What every result has in common. Standard library only."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Rational
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ttt_fast.game.position import SIDES, Position

if TYPE_CHECKING:
    from fractions import Fraction

    import pyarrow as pa

T = TypeVar("T")
GROUPINGS = ("opening", "length")
Interval = tuple[float, float]
_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


class Odds(NamedTuple, Generic[T]):
    """One figure for each outcome."""

    x: T
    draw: T
    o: T


def optional() -> Any:
    """A field that only some questions fill. While it is None, it is left out of the JSON."""
    return field(default=None, metadata={"optional": True})


def _shown(record: Any) -> Iterator[tuple[str, Any]]:
    values = ((each, getattr(record, each.name)) for each in fields(record))
    return ((each.name, value) for each, value in values if value is not None or not each.metadata.get("optional"))


def plain(value: Any) -> Any:
    """In JSON's own types."""
    if is_dataclass(value):
        return {name: plain(item) for name, item in _shown(value)}
    if isinstance(value, Odds):
        return {name: plain(item) for name, item in value._asdict().items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return _fraction_text(value) if isinstance(value, Rational) and not isinstance(value, int) else value


def _fraction_text(value: Any) -> str:
    """As `str` gives it, except that `str` refuses more than 4,300 digits. A bot's odds can have more."""
    from decimal import Decimal

    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")


def is_long(value: Any) -> bool:
    """Whether it is a fraction, or the odds as fractions, with too many digits to show to a person."""
    return any(getattr(each, "denominator", 1) > 10**60 for each in (value if isinstance(value, Odds) else [value]))


def _flat(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        yield from (
            ((f"{name}_{key}", item) for key, item in value.items()) if isinstance(value, dict) else [(name, value)]
        )


@dataclass(frozen=True, repr=False)
class Result:
    def __repr__(self) -> str:
        def brief(value: Any) -> str:
            if type(value) is tuple and value and is_dataclass(value[0]):
                return f"<{len(value)} items>"
            return "<long fractions>" if is_long(value) else repr(value)

        return f"{type(self).__name__}({', '.join(f'{name}={brief(value)}' for name, value in _shown(self))})"

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(plain(self))

    def to_arrow(self) -> "pa.Table":
        """The result's main table. A figure for each outcome becomes three columns, such as `rates_x`."""
        import pyarrow as pa

        rows = [dict(_flat(row)) for row in self._rows()]
        names = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True)[:1] for name in row)
        return pa.table({name: [row.get(name) for row in rows] for name in names})

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError


@dataclass(frozen=True, repr=False, kw_only=True)
class Group(Result):
    """The games with one first move, or of one length."""

    cell: int | None = optional()
    length: int | None = optional()
    share: float
    counts: Odds[int] | None = optional()
    rates: Odds[float]
    intervals: Odds[Interval] | None = optional()
    fractions: "Odds[Fraction] | None" = optional()


def new_group(by: str, at: int, share: float, figures: dict[str, Any]) -> Group:
    return Group(cell=at, share=share, **figures) if by == "opening" else Group(length=at, share=share, **figures)


def start_fields(start: Position) -> dict[str, Any]:
    """The fields that say what was asked about."""
    return {
        "size": start.game.size,
        "k": start.game.k,
        "board": str(start),
        "turn": None if start.result else SIDES[start.mover],
    }


def wilson(count: int, games: int) -> Interval:
    """The 95% Wilson score interval of a rate."""
    middle = (count + _Z**2 / 2) / (games + _Z**2)
    reach = _Z * math.sqrt(count * (games - count) / games + _Z**2 / 4) / (games + _Z**2)
    return middle - reach if count else 0.0, middle + reach if count < games else 1.0


def sampled(tally: Iterable[Any]) -> dict[str, Any]:
    """The fields `counts`, `rates` and `intervals`, of one game or more."""
    counts = Odds(*map(int, tally))
    games = sum(counts)
    return {
        "counts": counts,
        "rates": Odds(*(count / games for count in counts)),
        "intervals": Odds(*(wilson(count, games) for count in counts)),
    }


def as_chance(number: Any) -> float:
    """As a float from 0 to 1, which is 0 only for what cannot happen."""
    return min(max(float(number), math.ulp(0)), 1.0) if number else 0.0


def computed(odds: Iterable[Any]) -> dict[str, Any]:
    """The fields `rates` and, if the odds are rational, `fractions`."""
    from fractions import Fraction

    odds = list(odds)
    is_rational = all(isinstance(each, Rational) for each in odds)
    return {
        "rates": Odds(*map(as_chance, odds)),
        "fractions": Odds(*map(Fraction, odds)) if is_rational else None,
    }
