"""A sweep, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.text.rates import rate_cells
from ttt_fast.views.verdicts import in_100, sweep_title, swept
from ttt_fast.views.wording import ONE_GAME, OUTCOME_NAMES, counted, one_line

if TYPE_CHECKING:
    from ttt_fast.analysis.sweep import Row, Sweep


def sweep_text(result: Sweep) -> Lines:
    names = swept(result)

    def values(row: Row) -> list[str]:
        return [one_line(str(getattr(row, name))) for name in names]

    def margin(row: Row) -> float:
        return row.rates.x - row.rates.o

    def at(row: Row) -> str:
        return f"{in_100(margin(row))} at {', '.join(map('='.join, zip(names, values(row), strict=True)))}"

    ends = " to ".join(dict.fromkeys(at(end(result.rows, key=margin)) for end in (min, max)))
    sampled = ", as sampled," * bool(result.games)
    yield f"X's wins minus losses in 100 games{sampled} are {'from ' * (len(result.rows) > 1)}{ends}."
    yield from [sweep_title(result), ""]
    header = [*names, *(name + " (95% interval)" * bool(result.games) for name in OUTCOME_NAMES), "X minus O"]
    yield from table(
        header, ([*values(row), *rate_cells(row.rates, row.intervals), in_100(margin(row))] for row in result.rows)
    )
    if repeats := sum(bool(row.one_game and row.counts) for row in result.rows):
        yield from ["", f"In {counted(repeats, 'match', 'matches')}, {ONE_GAME}"]
