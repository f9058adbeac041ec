"""What every result has in common. Standard library only."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from html import escape
from numbers import Rational
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ttt_fast.errors import counted, printable
from ttt_fast.game import O, Position

if TYPE_CHECKING:
    from fractions import Fraction

    import pyarrow as pa

T = TypeVar("T")
GROUPINGS = ("opening", "length")
_MOST_IN_A_REPR, _MOST_HTML_ROWS = 12, 30
_LONGEST_CELL = 200  # characters
Interval = tuple[float, float]
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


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


def _shown(record: Any) -> Iterator[tuple[str, Any]]:
    """A field that is marked "spread" holds pairs, each of which is shown as a field."""
    for name, is_optional, is_spread in _fields(record.__class__):
        value = getattr(record, name)
        if is_spread:
            yield from value
        elif value is not None or not is_optional:
            yield name, value


def _is_records(value: Any) -> bool:
    return type(value) is tuple and bool(value) and is_dataclass(value[0])


def json_text(result: "Result") -> str:
    """Of `to_dict()`, which for a million matches would take three times the memory."""
    import json

    return json.dumps(
        {name: each if _is_records(each) else plain(each) for name, each in _shown(result)}, default=plain
    )


def plain(value: Any) -> Any:
    """In JSON's own types."""
    if type(value) in (float, str, int):
        return value
    if is_dataclass(value):
        return {name: plain(item) for name, item in _shown(value)}
    if isinstance(value, Odds):
        return {name: plain(item) for name, item in zip(value._fields, value, strict=True)}
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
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


def _flat(record: dict[str, Any]) -> dict[str, Any]:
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
    for count, row in enumerate(map(_flat, rows), 1):
        fullest = row if len(row) > len(fullest) else fullest
        for name, value in row.items():
            columns[name] += [None] * (count - 1 - len(columns[name])) + [value]
    return {name: columns[name] + [None] * (count - len(columns[name])) for name in [*fullest, *columns]}


class Rows(NamedTuple):
    """A result's main table."""

    kind: type | None  # the record whose fields are the columns; None if the rows must give their types
    rows: Iterable[dict[str, Any]]
    also: tuple[str, ...] = ()  # optional fields that have columns even if no row fills them

    @classmethod
    def of(cls, kind: type, records: Iterable[Any], *also: str) -> "Rows":
        return cls(kind, map(plain, records), also)


def brief_table(scores: Iterable[tuple[str, float | None]]) -> dict[str, Any]:
    """For a repr: the first few names, with their scores."""
    table: dict[str, Any] = {}
    for name, score in scores:
        if len(table) == _MOST_IN_A_REPR:
            return table | {"...": ...}
        table[name] = score and round(score, 4)
    return table


@dataclass(frozen=True, repr=False)
class Result:
    def __repr__(self) -> str:
        def brief(value: Any) -> str:
            if _is_records(value) or (type(value) is tuple and len(value) > _MOST_IN_A_REPR):
                return f"<{counted(len(value), 'item')}>"
            return "<long fractions>" if is_long(value) else repr(value)

        shown = dict(_shown(self)) | self._summaries()
        return f"{type(self).__name__}({', '.join(f'{name}={brief(value)}' for name, value in shown.items())})"

    def _summaries(self) -> dict[str, Any]:
        """What the repr shows in place of some long fields."""
        return {}

    def _repr_html_(self) -> str:
        shown = dict(_shown(self))
        figures = _flat({name: plain(each) for name, each in shown.items() if not _is_records(each)})
        rows = [f"<th>{escape(name)}</th>{_html_cell(value)}" for name, value in figures.items()]
        lists = sorted((name for name in shown if _is_records(shown[name])), key=lambda name: len(shown[name]))
        tables = [_records_as_html(name, shown[name]) for name in lists]
        return "\n".join([_html_table(type(self).__name__, rows), *tables])

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(plain(self))

    def to_arrow(self) -> "pa.Table":
        """The result's main table. A figure for each outcome becomes three columns, such as `rates_x`."""
        from ttt_fast.analysis.tables import arrow_table  # imports pyarrow

        return arrow_table(self._rows())

    def to_pandas(self) -> Any:
        """The main table as a DataFrame. pandas must be installed."""
        return self.to_arrow().to_pandas()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others read the main table."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _rows(self) -> Rows:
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


def some_fields(result: Result, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def mean_length(groups: Iterable[Group]) -> float:
    return sum(group.share * (group.length or 0) for group in groups)


def wilson(count: int, games: int) -> Interval:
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


def fractions_of(odds: Iterable[Any]) -> "Odds[Fraction] | None":
    """None unless the odds were computed as fractions."""
    from fractions import Fraction

    return Odds(*map(Fraction, odds)) if all(isinstance(each, Rational) for each in odds) else None


def _records_as_html(name: str, records: tuple[Any, ...]) -> str:
    columns = columns_of(map(plain, records[:_MOST_HTML_ROWS]))
    header = "".join(f"<th>{escape(column)}</th>" for column in columns)
    rows = ["".join(map(_html_cell, row)) for row in zip(*columns.values(), strict=True)]
    caption = f"{name}: the first {len(rows)} of {len(records):,}" if len(records) > len(rows) else name
    return _html_table(caption, [header, *rows])


def _html_table(caption: str, rows: list[str]) -> str:
    return f"<table><caption>{escape(caption)}</caption>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _html_cell(value: Any) -> str:
    text = printable(_cell_text(value))
    return f"<td>{escape(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + '...')}</td>"


def _cell_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell_text, value[:_LONGEST_CELL]))}]"
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)


def unusual_first(start: Position) -> str | None:
    """A result's `first`, which it has only if that is O."""
    return "o" if start.game.first == O else None
