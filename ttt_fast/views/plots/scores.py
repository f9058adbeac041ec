"""Pictures of scores with their intervals: a tournament, a comparison, a search, a sweep and a tuning."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_fast.errors import InputError, printable
from ttt_fast.results.fields import Interval
from ttt_fast.results.goals import IN_WORDS
from ttt_fast.results.matches import Comparison, Row, Sweep, Tournament
from ttt_fast.results.strategies import Search, Tuning, is_by_ratios
from ttt_fast.views.plots.figures import COLOURS, LABEL_WIDTH, draw_curve, error_bars, labels_for, new_figure, rate_bars
from ttt_fast.views.wording import (
    OUTCOME_NAMES,
    comparison_verdict,
    conditions,
    game_text,
    one_line,
    points_between,
    sweep_title,
    swept,
    tournament_verdict,
)

_MOST_LABELS = 40
_MOST_RANKS = 20  # on a side of the matrix
_MOST_IN_LEGEND = 12
_MOST_MARKED = 30  # points of a curve
_MARGIN = "wins minus losses in 100 games"
_POINTS = "points a game (win 1, draw 0.5)"


def draw_tournament(result: Tournament) -> Figure:
    title = f"{tournament_verdict(result)} On {conditions(result, ' a match')}"
    if result.against:
        return _learning_curve(title, result)
    standings = result.standings
    inches = min(max(0.5 * len(standings), 3.5), 12)
    figure = new_figure(title, inches + 9, inches + 1.5)
    left, right = figure.subplots(1, 2, width_ratios=[4, inches + 1])
    names = labels_for([each.strategy for each in standings])
    labels = [
        f"{each.rank}. {name}" + " (out)" * getattr(each, "out", 0) for each, name in zip(standings, names, strict=True)
    ]
    _dot_rows(
        left, labels, [each.points for each in standings], [each.points_interval for each in standings], _POINTS, 0.5
    )
    left.set_xlim(-0.03, 1.03)
    left.set_title("Against all the others", fontsize=10)
    _matrix(right, result)
    return figure


def _matrix(axes: Axes, result: Tournament) -> None:
    rows = {standing.strategy: row for row, standing in enumerate(result.standings)}
    points = np.full((len(rows), len(rows)), np.nan)
    for (entrant, opponent), each in points_between(result).items():
        points[rows[entrant], rows[opponent]] = each
    image = axes.imshow(points, cmap="cividis", vmin=0, vmax=1, aspect="auto", interpolation="none")
    axes.figure.colorbar(image, label=f"the entrant's {_POINTS}")
    ticks = range(0, len(rows), math.ceil(len(rows) / _MOST_RANKS))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [str(result.standings[tick].rank) for tick in ticks])
    axes.set(xlabel="opponent, by rank", ylabel="entrant, by rank")
    axes.set_title("Against each, over both sides", fontsize=10)
    if len(rows) > _MOST_RANKS:
        return
    for (row, column), value in np.ndenumerate(points):
        if row != column:
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color="white" if value < 0.5 else "black")


def _learning_curve(title: str, result: Tournament) -> Figure:
    by_name = {each.strategy: each for each in result.standings}
    names = [name for name in dict.fromkeys(match.x for match in result.matches) if name in by_name]
    figure = new_figure(title, 9, 5.5)
    axes = figure.subplots()
    points, intervals = [by_name[name].points for name in names], [by_name[name].points_interval for name in names]
    draw_curve(axes, names, points, intervals, _POINTS)
    axes.axhline(0.5, color="#999999", linewidth=0.8)
    opponents = "; ".join(map(one_line, result.against or ()))
    axes.set_title(textwrap.fill(f"Against {opponents}", 100, max_lines=2), fontsize=10)
    return figure


def draw_comparison(result: Comparison) -> Figure:
    figure = new_figure(f"{comparison_verdict(result)} On {conditions(result)}", 8, 4.5)
    top, bottom = figure.subplots(2, 1, height_ratios=[1, 2])
    a, b = labels_for([result.a, result.b])
    _score_rows(top, [a], [result.margin], [result.interval if result.games else None], _MARGIN)
    rate_bars(bottom, [match.rates for match in result.matches])
    bottom.set_yticks([0, 1], [f"X is {a}", f"X is {b}"])
    bottom.invert_yaxis()
    return figure


def draw_search(result: Search) -> Figure:
    found = result.strategies[:_MOST_LABELS]
    if not found:
        raise InputError("the search found no list, so there is nothing to plot")
    labels = [textwrap.fill(each.rules, LABEL_WIDTH) for each in found]
    title = "The smallest unbeatable lists"
    if result.goal:
        title = f"The strongest lists {'found ' if result.games else ''}against {one_line(result.against or '')}"
    figure = new_figure(f"{title} on {game_text(result)}", 9, 2 + 0.5 * len(found))
    axes = figure.subplots()
    if result.goal:
        measure = f"{IN_WORDS[result.goal]}, in 100 {'fresh games' if result.games else 'games'}"
        _score_rows(axes, labels, [each.score or 0 for each in found], [each.interval for each in found], measure)
    else:
        axes.barh(labels, [each.size for each in found], color=COLOURS[0])
        axes.set(xlabel="size", xticks=range(found[0].size + 1))
        axes.invert_yaxis()
    return figure


def draw_sweep(result: Sweep) -> Figure:
    """A panel for each outcome. The field with the most values runs across, and the others tell the curves apart."""
    names = swept(result)
    across = max(names, key=lambda name: len({getattr(row, name) for row in result.rows}))
    is_text = isinstance(getattr(result.rows[0], across), str)
    curves: dict[str, list[Row]] = defaultdict(list)
    for row in result.rows:
        curves[", ".join(f"{name}={getattr(row, name)}" for name in names if name != across)].append(row)
    figure = new_figure(sweep_title(result) + (", with 95% intervals" if result.games else ""), 12, 4.8)
    for outcome, axes in enumerate(figure.subplots(1, 3, sharey=True)):
        for label, rows in curves.items():
            if is_text:
                values = [printable(getattr(row, across)) for row in rows]
            else:
                rows.sort(key=attrgetter(across))
                values = [getattr(row, across) for row in rows]
            rates = [row.rates[outcome] for row in rows]
            ends = [row.intervals[outcome] if row.intervals else (row.rates[outcome],) * 2 for row in rows]
            marker = "o" if len(rows) <= _MOST_MARKED else ""
            (line,) = axes.plot(values, rates, marker=marker, markersize=4, label=one_line(label))
            axes.fill_between(values, *np.transpose(ends), color=line.get_color(), alpha=0.25, linewidth=0)
        axes.set(title=OUTCOME_NAMES[outcome], xlabel=across, ylabel="" if outcome else "share of games")
        if all(isinstance(getattr(row, across), int) for row in result.rows):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.tick_params("x", labelrotation=45 if is_text else 0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if 1 < len(curves) <= _MOST_IN_LEGEND:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def draw_tuning(result: Tuning) -> Figure:
    """The scores of the rounds, and below them the path of each setting through its range."""
    opponents = "; ".join(one_line(each.strategy) for each in result.against)
    figure = new_figure(f"Tuning against {opponents} on {conditions(result)}", 9, 7)
    top, bottom = figure.subplots(2, 1, sharex=True)
    numbers = [each.round for each in result.rounds]
    top.plot(numbers, [100 * each.score for each in result.rounds], color=COLOURS[0], label="a round's candidates")
    top.axhline(
        100 * result.score, color=COLOURS[2], label="the chosen values" + (", in fresh games" if result.games else "")
    )
    if result.interval:
        top.axhspan(100 * result.interval[0], 100 * result.interval[1], color=COLOURS[2], alpha=0.25, linewidth=0)
    top.set(ylabel=_MARGIN)
    top.legend(frameon=False)
    for name, (low, high) in result.ranges.items():
        values = np.array([each.values[name] for each in result.rounds])
        shares = np.log(values / low) / np.log(high / low) if is_by_ratios(low, high) else (values - low) / (high - low)
        bottom.plot(numbers, shares, label=f"{name}={result.values[name]}")
    bottom.set(xlabel="round", ylabel="place in its range", ylim=(-0.03, 1.03))
    bottom.set_yticks([0, 1], ["low", "high"])
    bottom.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if len(result.ranges) <= 2 * _MOST_IN_LEGEND:
        figure.legend(*bottom.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def _score_rows(
    axes: Axes, labels: list[str], scores: list[float], intervals: Sequence[Interval | None], measure: str
) -> None:
    """In 100 games."""
    wider = [each and (100 * each[0], 100 * each[1]) for each in intervals]
    _dot_rows(axes, labels, [100 * score for score in scores], wider, measure, 0)


def _dot_rows(
    axes: Axes, labels: list[str], values: list[float], intervals: Sequence[Interval | None], measure: str, level: float
) -> None:
    """A line marks `level`, the value of equal players."""
    errors, every = error_bars(values, intervals), math.ceil(len(labels) / _MOST_LABELS)
    axes.errorbar(values, range(len(values)), xerr=errors, fmt="o", capsize=3, c=COLOURS[0], ms=5 if every == 1 else 2)
    axes.axvline(level, color="#999999", linewidth=0.8)
    axes.set_yticks(range(0, len(labels), every), labels[::every], fontsize=9 if len(labels) <= 20 else 7)
    axes.set(xlabel=measure if errors is None else f"{measure},\nwith 95% intervals", ylim=(len(labels) - 0.5, -0.5))
    axes.grid(axis="y", color="#eeeeee")
