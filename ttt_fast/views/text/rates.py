"""A table of wins, draws and losses, with a row for each move or each length of game."""

from collections.abc import Sequence
from typing import Any

from ttt_fast.analysis.best import RatedMove
from ttt_fast.analysis.results import Group
from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.wording import OUTCOME_NAMES, percent

_MOST_ROWS = 25


def interval_text(interval: Sequence[float], places: int = 2) -> str:
    return f"{100 * interval[0]:.{places}f}-{100 * interval[1]:.{places}f}%"


def rates_table(key: str, rows: Sequence[Group | RatedMove]) -> Lines:
    """With each count and interval where the rates were sampled."""
    is_sampled = any(row.counts for row in rows)

    def cells(row: Any) -> list[object]:
        amount = [f"{sum(row.counts):,}"] if is_sampled else [percent(row.share)] if hasattr(row, "share") else []
        rates = [percent(rate) for rate in row.rates] if row.rates else [""] * 3
        if row.intervals:
            rates = [f"{rate} ({interval_text(each)})" for rate, each in zip(rates, row.intervals, strict=True)]
        return [getattr(row, key), *amount, *rates]

    amount = ["games"] if is_sampled else ["share"] if hasattr(rows[0], "share") else []
    shown = rows if key == "length" else rows[:_MOST_ROWS]
    yield from table(
        [key, *amount, *(f"{name} (95% interval)" if is_sampled else name for name in OUTCOME_NAMES)], map(cells, shown)
    )
    if len(rows) > len(shown):
        yield f"... and {len(rows) - len(shown)} more, which --json lists."
