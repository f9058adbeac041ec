"""A tournament's standings and cross table, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.views.text.layout import Lines, table
from ttt_fast.views.wording import one_line

if TYPE_CHECKING:
    from ttt_fast.analysis.tournament import Tournament

_MOST_CROSSED = 16


def tournament_text(result: Tournament) -> Lines:
    how = "exact" if result.method == "exact" else f"{result.games:,} games a match, seed {result.seed}"
    names = [standing.strategy for standing in result.standings]
    yield from [f"A tournament on {result.size}, k={result.k}: {how}", ""]
    rows = (
        [rank, f"{100 * each.score:+.2f}", one_line(each.strategy)] for rank, each in enumerate(result.standings, 1)
    )
    yield from table(["rank", "score", "strategy"], rows)
    yield from ["", "The score is wins minus losses in 100 games, over all opponents and both sides.", ""]
    if len(names) > _MOST_CROSSED:
        yield f"--json and --out have all {len(result.matches):,} matches. Among the first {_MOST_CROSSED}:"
    rates, names = {(match.x, match.o): match.rates for match in result.matches}, names[:_MOST_CROSSED]
    yield "X wins / draws / O wins, in %. A row's strategy plays X, and the column's, by its rank, plays O."
    crossed = (
        [rank, one_line(x)[:24], *("/".join(f"{100 * rate:.1f}" for rate in rates[x, o]) for o in names)]
        for rank, x in enumerate(names, 1)
    )
    yield from table(["", "", *map(str, range(1, len(names) + 1))], crossed)
    if intervals := [interval for match in result.matches for interval in match.intervals or ()]:
        yield (
            f"No rate's 95% interval is wider than {100 * max(high - low for low, high in intervals):.2f} points; "
            "--json has each."
        )
