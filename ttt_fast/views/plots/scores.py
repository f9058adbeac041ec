"""Scores with their intervals: standings, learning curves, comparisons and the lists that a search found."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ttt_fast.analysis.compare import Comparison
from ttt_fast.analysis.goals import IN_WORDS
from ttt_fast.analysis.results import Interval
from ttt_fast.analysis.search import Search
from ttt_fast.analysis.tournament import Tournament
from ttt_fast.errors import InputError
from ttt_fast.views.names import short_names
from ttt_fast.views.plots.bars import COLOURS, new_figure, rate_bars
from ttt_fast.views.plots.matrix import draw_matrix
from ttt_fast.views.verdicts import comparison_verdict, setting, tournament_verdict
from ttt_fast.views.wording import one_line

_MOST_LABELS, _LABEL_WIDTH = 40, 40
_MARGIN = "wins minus losses in 100 games"


def draw_tournament(result: Tournament) -> Figure:
    title = f"{tournament_verdict(result)} On {setting(result, ' a match')}"
    if result.against:
        return _learning_curve(title, result)
    standings, side = result.standings, min(max(0.5 * len(result.standings), 3.5), 12)
    figure = new_figure(title, side + 9, side + 1.5)
    left, right = figure.subplots(1, 2, width_ratios=[4, side + 1])
    labels = [f"{rank}. {name}" for rank, name in enumerate(_labels([each.strategy for each in standings]), 1)]
    _score_rows(left, labels, [each.score for each in standings], [each.interval for each in standings], _MARGIN)
    left.set_title("Scores, with self-play counted as 0", fontsize=10)
    draw_matrix(right, result)
    return figure


def _learning_curve(title: str, result: Tournament) -> Figure:
    """The entrants in the order that they were given."""
    by_name = {each.strategy: each for each in result.standings}
    entrants = [by_name[name] for name in dict.fromkeys(match.x for match in result.matches) if name in by_name]
    figure, scores = new_figure(title, 9, 5.5), [each.score for each in entrants]
    axes, errors = figure.subplots(), _errors(scores, [each.interval for each in entrants])
    axes.errorbar(range(len(scores)), 100 * np.array(scores), errors, marker="o", capsize=3, color=COLOURS[0])
    axes.axhline(0, color="#999999", linewidth=0.8)
    labels, every = _labels([each.strategy for each in entrants]), -(-len(entrants) // 24)
    axes.set_xticks(range(0, len(labels), every), labels[::every], rotation=35, ha="right", rotation_mode="anchor")
    axes.set_title(
        textwrap.fill(f"Against {'; '.join(map(one_line, result.against or ()))}", 100, max_lines=2), fontsize=10
    )
    axes.set(ylabel=_MARGIN + ", with 95% intervals" * (errors is not None))
    return figure


def draw_comparison(result: Comparison) -> Figure:
    figure = new_figure(f"{comparison_verdict(result)} On {setting(result, '')}", 8, 4.5)
    top, bottom = figure.subplots(2, 1, height_ratios=[1, 2])
    a, b = _labels([result.a, result.b])
    _score_rows(top, [a], [result.margin], [result.interval if result.games else None], _MARGIN)
    rate_bars(bottom, [match.rates for match in result.matches])
    bottom.set_yticks([0, 1], [f"X is {a}", f"X is {b}"])
    bottom.invert_yaxis()
    return figure


def draw_search(result: Search) -> Figure:
    found = result.strategies[:_MOST_LABELS]
    if not found:
        raise InputError("the search found no list, so there is nothing to plot")
    labels = [textwrap.fill(each.rules, _LABEL_WIDTH) for each in found]
    title = f"The strongest lists {'found ' * bool(result.games)}against {one_line(result.against or '')}"
    figure = new_figure(
        f"{title if result.goal else 'The smallest unbeatable lists'} on {result.size}, k={result.k}",
        9,
        2 + 0.5 * len(found),
    )
    axes = figure.subplots()
    if result.goal:
        measure = f"{IN_WORDS[result.goal]}, in 100 {'fresh ' * bool(result.games)}games"
        _score_rows(axes, labels, [each.score or 0 for each in found], [each.interval for each in found], measure)
    else:
        axes.barh(labels, [each.size for each in found], color=COLOURS[0])
        axes.set(xlabel="size", xticks=range(found[0].size + 1))
        axes.invert_yaxis()
    return figure


def _labels(names: Sequence[str]) -> list[str]:
    short = short_names(names, _LABEL_WIDTH)
    return [textwrap.fill(short[name], _LABEL_WIDTH) for name in names]


def _errors(scores: Sequence[float], intervals: Sequence[Interval | None]) -> np.ndarray | None:
    return None if intervals[0] is None else 100 * abs(np.array(intervals).T - scores)


def _score_rows(
    axes: Axes, labels: list[str], scores: list[float], intervals: Sequence[Interval | None], measure: str
) -> None:
    errors, every = _errors(scores, intervals), -(-len(labels) // _MOST_LABELS)
    axes.errorbar(
        100 * np.array(scores),
        range(len(scores)),
        xerr=errors,
        fmt="o",
        capsize=3,
        color=COLOURS[0],
        markersize=5 if every == 1 else 2,
    )
    axes.axvline(0, color="#999999", linewidth=0.8)
    axes.set_yticks(range(0, len(labels), every), labels[::every], fontsize=9 if len(labels) <= 20 else 7)
    axes.set(xlabel=measure + ",\nwith 95% intervals" * (errors is not None), ylim=(len(labels) - 0.5, -0.5))
    axes.grid(axis="y", color="#eeeeee")
