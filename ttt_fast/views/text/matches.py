"""The outcome of one match, simulated or exact, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.analysis.results import is_long
from ttt_fast.views.ratings import CellRatings, opening_ratings
from ttt_fast.views.text.layout import Lines, ratings_grid, table
from ttt_fast.views.text.rates import interval_text, rates_table
from ttt_fast.views.wording import ONE_GAME, OUTCOME_NAMES, cell_list, matchup, percent

if TYPE_CHECKING:
    from ttt_fast.analysis.exact import Exact
    from ttt_fast.analysis.simulate import Simulation

_MOST_NAMED = 12


def _groups(result: Simulation | Exact, goal: str) -> Lines:
    if not result.groups:
        return
    yield ""
    if result.groups[0].cell is None:
        yield from rates_table("length", result.groups, result.board)
        yield from ["", f"The mean length is {result.mean_length:.2f} moves, counting both sides'."]
        return
    ratings = opening_ratings(result, goal)
    yield from [
        f"Openings, ranked by {ratings.ranked_by}. {_leaders(ratings)}",
        "",
        *ratings_grid(ratings),
        "",
    ]
    yield from rates_table(
        "cell", sorted(result.groups, key=lambda group: -round(ratings.worths[group.cell or 0], 12)), result.board
    )


def _leaders(ratings: CellRatings) -> str:
    if ratings.best:
        return f"Best: {cell_list(ratings.best, ratings.board)}"
    many = f"{len(ratings.close)} cells, marked ~"
    return (
        f"Too close to call: {cell_list(ratings.close, ratings.board) if len(ratings.close) <= _MOST_NAMED else many}"
    )


def simulation_text(result: Simulation, goal: str) -> Lines:
    speed = f"{result.seconds:.2f} s ({result.games / result.seconds:,.0f} a second)"
    yield from [matchup(result), f"{result.games:,} games in {speed}, seed {result.seed}", ""]
    rows = zip(OUTCOME_NAMES, result.counts, result.rates, result.intervals, strict=True)
    yield from table(
        ["", "games", "rate", "95% interval"],
        ([a, f"{b:,}", percent(c, 3), interval_text(d, 3)] for a, b, c, d in rows),
    )
    if result.one_game:
        yield from ["", f"Here {ONE_GAME}"]
    if result.distinct is not None:
        yield from ["", f"{result.distinct:,} different games"]
    yield from _groups(result, goal)


def exact_text(result: Exact, goal: str) -> Lines:
    fractions = ("too long to show: see --json",) * 3 if is_long(result.fractions) else result.fractions or ("",) * 3
    rows = zip(OUTCOME_NAMES, (percent(rate, 4) for rate in result.rates), fractions, strict=True)
    yield from [matchup(result), "", *table(["", "chance", "exactly" if result.fractions else ""], rows)]
    yield from _groups(result, goal)
