"""A result as HTML tables, for a notebook. Standard library only."""

from collections.abc import Iterable
from html import escape
from typing import Any

MOST_ROWS = 30
_LONGEST = 200  # characters in a cell
Table = tuple[str, dict[str, list[Any]], int]  # a title, the columns of its first rows, and how many rows it has


def as_html(title: str, figures: dict[str, Any], tables: Iterable[Table]) -> str:
    parts = [_table(title, [f"<tr><th>{escape(name)}</th>{_cell(value)}</tr>" for name, value in figures.items()])]
    for name, columns, count in sorted(tables, key=lambda table: table[2]):
        header = "".join(f"<th>{escape(column)}</th>" for column in columns)
        rows = ["".join(map(_cell, row)) for row in zip(*columns.values(), strict=True)]
        caption = name + f": the first {len(rows)} of {count:,}" * (count > len(rows))
        parts.append(_table(caption, [f"<tr>{row}</tr>" for row in (header, *rows)]))
    return "\n".join(parts)


def _table(caption: str, rows: list[str]) -> str:
    return f"<table><caption>{escape(caption)}</caption>{''.join(rows)}</table>"


def _cell(value: Any) -> str:
    text = _text(value)
    return f"<td>{escape(text if len(text) <= _LONGEST else text[:_LONGEST] + '...')}</td>"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value[:_LONGEST]))}]"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
