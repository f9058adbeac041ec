"""A table of wins, draws and losses, with a row for each move or each length of game."""

from collections.abc import Sequence
from typing import Any

from ttt_fast.analysis.best import RatedMove
from ttt_fast.analysis.results import Group
from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.wording import OUTCOME_NAMES, cell_list, percent

_MOST_ROWS = 25


def interval_text(interval: Sequence[float], places: int = 2) -> str:
    return f"{100 * interval[0]:.{places}f}-{100 * interval[1]:.{places}f}%"


def rate_cells(rates: Sequence[float], intervals: Sequence[Sequence[float]] | None) -> list[str]:
    return [
        percent(rate) + (f" ({interval_text(intervals[at])})" if intervals else "") for at, rate in enumerate(rates)
    ]


def rates_table(key: str, rows: Sequence[Group | RatedMove], board: str) -> Lines:
    """With each count and interval where the rates were sampled."""
    is_sampled = any(row.counts for row in rows)

    def cells(row: Any) -> list[object]:
        amount = [f"{sum(row.counts):,}"] if is_sampled else [percent(row.share)] if hasattr(row, "share") else []
        rates = rate_cells(row.rates, row.intervals) if row.rates else [""] * 3
        return [row.length if key == "length" else cell_list([row.cell], board), *amount, *rates]

    amount = ["games"] if is_sampled else ["share"] if hasattr(rows[0], "share") else []
    shown = rows if key == "length" else rows[:_MOST_ROWS]
    yield from table(
        [key, *amount, *(f"{name} (95% interval)" if is_sampled else name for name in OUTCOME_NAMES)], map(cells, shown)
    )
    if len(rows) > len(shown):
        yield f"... and {len(rows) - len(shown)} more, which --json lists."
