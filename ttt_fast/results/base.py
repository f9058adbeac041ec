"""What every result has in common. Standard library only."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import counted, printable
from ttt_fast.game import O, Position
from ttt_fast.results.fields import Rows, columns_of, flattened, is_long, is_records, plain, shown_fields

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_IN_A_REPR, _MOST_HTML_ROWS = 12, 30
_LONGEST_CELL = 200  # characters


def json_text(result: "Result") -> str:
    """Of `to_dict()`, which for a million matches would take three times the memory."""
    return json.dumps(
        {name: each if is_records(each) else plain(each) for name, each in shown_fields(result)}, default=plain
    )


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
            if is_records(value) or (type(value) is tuple and len(value) > _MOST_IN_A_REPR):
                return f"<{counted(len(value), 'item')}>"
            return "<long fractions>" if is_long(value) else repr(value)

        shown = dict(shown_fields(self)) | self._summaries()
        return f"{type(self).__name__}({', '.join(f'{name}={brief(value)}' for name, value in shown.items())})"

    def _summaries(self) -> dict[str, Any]:
        """What the repr shows in place of some long fields."""
        return {}

    def _repr_html_(self) -> str:
        shown = dict(shown_fields(self))
        figures = flattened({name: plain(each) for name, each in shown.items() if not is_records(each)})
        rows = [f"<th>{escape(name)}</th>{_html_cell(value)}" for name, value in figures.items()]
        lists = sorted((name for name in shown if is_records(shown[name])), key=lambda name: len(shown[name]))
        tables = [_records_as_html(name, shown[name]) for name in lists]
        return "\n".join([_html_table(type(self).__name__, rows), *tables])

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(plain(self))

    def to_arrow(self) -> "pa.Table":
        """The result's main table. A figure for each outcome becomes three columns, such as `rates_x`."""
        from ttt_fast.results.tables import arrow_table  # imports pyarrow

        return arrow_table(self._rows())

    def to_pandas(self) -> Any:
        """The main table as a DataFrame. pandas must be installed."""
        return self.to_arrow().to_pandas()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others read the main table."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _rows(self) -> Rows:
        raise NotImplementedError


def some_fields(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def game_fields(position: Position) -> dict[str, Any]:
    """By which a result names its game."""
    return some_fields(position.game, "size", "k", "variant")


def unusual_first(start: Position) -> str | None:
    """A result's `first`, which it has only if that is O."""
    return "o" if start.game.first == O else None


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
