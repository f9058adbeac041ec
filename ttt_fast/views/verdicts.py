"""What a tournament, a comparison or a sweep found, in the sentences that both the text and the plots use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ttt_fast.views.names import short_names
from ttt_fast.views.wording import counted, one_line

if TYPE_CHECKING:
    from ttt_fast.analysis.compare import Comparison
    from ttt_fast.analysis.statistics.standings import Standing
    from ttt_fast.analysis.sweep import Sweep
    from ttt_fast.analysis.tournament import Tournament

_MOST_NAMED = 4


def in_100(margin: float) -> str:
    """A margin that is not 0 never shows as 0."""
    is_tiny = 1e-12 < abs(margin) < 0.01 / 200
    return f"{100 * margin:+.1e}" if is_tiny else f"{round(100 * margin, 2) + 0:+.2f}"


def span(interval: Sequence[float]) -> str:
    return f"{in_100(interval[0])} to {in_100(interval[1])}"


def setting(result: Tournament | Comparison, games: str) -> str:
    """`games` is what the number of games is of."""
    how = "exact" if result.games is None else f"{counted(result.games, 'game')}{games}, seed {result.seed}"
    openings = f", after {counted(result.openings, 'random move')}" if result.openings else ""
    return f"{result.size}, k={result.k}{openings}: {how}"


def cannot_be_told_apart(a: Standing, b: Standing) -> bool:
    (a_low, a_high), (b_low, b_high) = (each.interval or (each.score, each.score) for each in (a, b))
    return max(a_low, b_low) <= min(a_high, b_high) + 1e-12


def tournament_verdict(result: Tournament) -> str:
    top, names = result.standings[0], short_names(each.strategy for each in result.standings)
    level = [names[each.strategy] for each in result.standings if cannot_be_told_apart(top, each)]
    if len(result.standings) == 1:
        return f"{level[0]} scores {in_100(top.score)}."
    if len(level) == 1:
        is_in_cycle = any(top.strategy in cycle for cycle in result.cycles)
        return (
            f"{level[0]} has the highest score{', but it is in a cycle, so it is not simply the best' * is_in_cycle}."
        )
    listed = "; ".join(level[:_MOST_NAMED]) + f"; and {len(level) - _MOST_NAMED:,} more" * (len(level) > _MOST_NAMED)
    return f"The highest score is {'too close to call' if top.interval else 'a tie'}: {listed}."


def comparison_verdict(result: Comparison) -> str:
    a, b = one_line(result.a), one_line(result.b)
    if all(match.one_game for match in result.matches):
        winner = {"a": f"{a} does better", "b": f"{b} does better", None: "Neither does better"}[result.better]
        return f"{winner} in the only two games that they ever play."
    if result.better:
        better, worse = (a, b) if result.better == "a" else (b, a)
        return f"{better} is better than {worse}, {'with 95% confidence' if result.games else 'by exact odds'}."
    return f"Too close to call: {a} and {b}." if result.games else f"{a} and {b} are level, by exact odds."


def swept(result: Sweep) -> list[str]:
    """The fields that set the rows apart."""
    boards = [name for name in ("size", "k") if len({getattr(row, name) for row in result.rows}) > 1]
    return [*boards, *result.names] or ["size"]


def sweep_title(result: Sweep) -> str:
    size, k = (f"{getattr(result.rows[0], name)}" * (name not in swept(result)) for name in ("size", "k"))
    sampled = f"{counted(result.games, 'game')} a match, seed {result.seed}" if result.games else ""
    methods = ["exact"] * any(not row.counts for row in result.rows) + [sampled] * bool(sampled)
    board = f" on {size}" * bool(size) + f", k={k}" * bool(k)
    return f"{one_line(result.x)} (X) against {one_line(result.o)} (O){board}: {', or else '.join(methods)}"
