"""The fields of a result, and how they become JSON's types and a table's rows. Standard library only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import field, fields, is_dataclass
from decimal import Decimal
from functools import cache
from numbers import Rational
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
Interval = tuple[float, float]


class Odds(NamedTuple, Generic[T]):
    """One figure for each outcome."""

    x: T
    draw: T
    o: T


def optional() -> Any:
    """A field that only some questions fill. While it is None, it is left out of the JSON."""
    return field(default=None, metadata={"optional": True})


@cache
def _fields(kind: Any) -> list[tuple[str, bool, bool]]:
    return [(each.name, "optional" in each.metadata, "spread" in each.metadata) for each in fields(kind)]


def shown_fields(record: Any) -> Iterator[tuple[str, Any]]:
    """A field that is marked "spread" holds pairs, each of which is shown as a field."""
    for name, is_optional, is_spread in _fields(record.__class__):
        value = getattr(record, name)
        if is_spread:
            yield from value
        elif value is not None or not is_optional:
            yield name, value


def is_records(value: Any) -> bool:
    return type(value) is tuple and bool(value) and is_dataclass(value[0])


def plain(value: Any) -> Any:
    """In JSON's own types."""
    if type(value) in (float, str, int):
        return value
    if is_dataclass(value):
        return {name: plain(item) for name, item in shown_fields(value)}
    if isinstance(value, Odds):
        return {name: plain(item) for name, item in zip(value._fields, value, strict=True)}
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return _fraction_text(value) if isinstance(value, Rational) and not isinstance(value, int) else value


def _fraction_text(value: Any) -> str:
    """As `str` gives it, except that `str` refuses more than 4,300 digits. A bot's odds can have more."""
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")


def is_long(value: Any) -> bool:
    """Whether it is a fraction, or the odds as fractions, with too many digits to show to a person."""
    return any(getattr(each, "denominator", 1) > 10**60 for each in (value if isinstance(value, Odds) else [value]))


def flattened(record: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{name}_{key}": item for key, item in value.items()})
        else:
            flat[name] = value
    return flat


def columns_of(rows: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    """In the order of the fullest row. A row that lacks a field has None there."""
    columns, fullest, count = defaultdict[str, list[Any]](list), dict[str, Any](), 0
    for count, row in enumerate(map(flattened, rows), 1):
        fullest = row if len(row) > len(fullest) else fullest
        for name, value in row.items():
            columns[name] += [None] * (count - 1 - len(columns[name])) + [value]
    return {name: columns[name] + [None] * (count - len(columns[name])) for name in [*fullest, *columns]}


class Rows(NamedTuple):
    """A result's main table."""

    kind: type | None  # the record whose fields are the columns; None if the rows must give their types
    rows: Iterable[dict[str, Any]]
    also: tuple[str, ...] = ()  # optional fields that have columns even if no row fills them
    added: tuple[tuple[str, type], ...] = ()  # columns after the record's, with their types

    @classmethod
    def of(cls, kind: type, records: Iterable[Any], *also: str) -> "Rows":
        return cls(kind, map(plain, records), also)
