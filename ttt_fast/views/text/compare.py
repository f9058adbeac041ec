"""A comparison of two strategies, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.verdicts import comparison_verdict, in_100, setting, span
from ttt_fast.views.wording import ONE_GAME, one_line, percent

if TYPE_CHECKING:
    from ttt_fast.analysis.compare import Comparison


def comparison_text(result: Comparison) -> Lines:
    as_x, as_o = result.matches
    is_sampled = result.interval[0] < result.interval[1]
    yield from [comparison_verdict(result), f"On {setting(result, '')}", ""]
    interval = f" (95% interval {span(result.interval)})" * is_sampled
    yield f"{one_line(result.a)} scores {in_100(result.margin)} wins minus losses in 100 games{interval}."
    yield from [f"That is {round(result.elo):+} Elo.", ""]
    rows = [["as X", *map(percent, as_x.rates)], ["as O", *map(percent, as_o.rates[::-1])]]
    yield from table(["", "wins", "draws", "losses"], rows)
    if sides := [side for side, match in zip("XO", result.matches, strict=True) if match.one_game]:
        yield from ["", f"As {' and as '.join(sides)}, {ONE_GAME}"]
    if is_sampled and result.better:
        yield from ["", "Play stops once the verdict is sure, so quote the interval, and not the margin alone."]
