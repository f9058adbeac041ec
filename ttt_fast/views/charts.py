"""Bars and matrices. Colours are Okabe and Ito's, and cividis, for colour-blind readers."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_fast.analysis.best import RatedMove
from ttt_fast.analysis.exact import Exact
from ttt_fast.analysis.results import Group
from ttt_fast.analysis.simulate import Simulation
from ttt_fast.analysis.tournament import Tournament
from ttt_fast.views.figures import (
    one_line,
    percent,
)
from ttt_fast.views.text import OUTCOME_NAMES

_COLOURS = ("#0072b2", "#d9d9d9", "#e69f00")  # by outcome
_MOST_LABELLED = 20


def new_figure(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(textwrap.fill(title, int(10 * width), max_lines=3), fontweight="bold", fontsize=11)
    return figure


def draw_outcomes(title: str, result: Simulation | Exact) -> Figure:
    figure = new_figure(title, 7, 4)
    axes = figure.subplots()
    errors = abs(np.transpose(result.intervals) - result.rates) if isinstance(result, Simulation) else None
    bars = axes.bar(OUTCOME_NAMES, result.rates, color=_COLOURS, yerr=errors, capsize=6)
    axes.bar_label(bars, [percent(rate) for rate in result.rates], padding=3)
    axes.set(ylabel="share of games" + ("" if errors is None else ", with 95% intervals"), ymargin=0.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def draw_lengths(title: str, groups: Sequence[Group]) -> Figure:
    figure = new_figure(title, 8, 4.5)
    axes, below = figure.subplots(), np.zeros(len(groups))
    for outcome, name in enumerate(OUTCOME_NAMES):
        shares = np.array([group.share * group.rates[outcome] for group in groups])
        axes.bar([group.length or 0 for group in groups], shares, 0.9, below, color=_COLOURS[outcome], label=name)
        below = below + shares
    axes.set(xlabel="moves played", ylabel="share of games", ylim=(0, 1.05 * below.max()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def rate_bars(axes: Axes, moves: Sequence[Group | RatedMove]) -> None:
    rates = np.array([move.rates or (0, 0, 0) for move in moves])
    for outcome, name in enumerate(OUTCOME_NAMES):
        bars = axes.barh(
            range(len(moves)), rates[:, outcome], left=rates[:, :outcome].sum(1), color=_COLOURS[outcome], label=name
        )
        labels = [f"{100 * rate:.1f}" if rate > 0.07 else "" for rate in rates[:, outcome]]
        axes.bar_label(bars, labels, label_type="center", fontsize=8, color="black" if outcome else "white")
    axes.set(xlim=(0, 1), xlabel="share of games")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.figure.legend(loc="outside lower right", ncols=3, frameon=False)


def draw_matrix(result: Tournament) -> Figure:
    names = [standing.strategy for standing in result.standings]
    margin = {(match.x, match.o): 100 * (match.rates.x - match.rates.o) for match in result.matches}
    margins, side = np.array([[margin[x, o] for o in names] for x in names]), min(max(0.6 * len(names), 3.5), 12)
    how = "exact" if result.method == "exact" else f"{result.games:,} games a match"
    figure = new_figure(f"A tournament on {result.size}, k={result.k}: {how}", side + 4.5, side + 1.3)
    axes = figure.subplots()
    image = axes.imshow(margins, cmap="cividis", vmin=-100, vmax=100)
    figure.colorbar(image, label="X's wins minus losses, in 100 games", shrink=0.8)
    ticks, size = range(0, len(names), -(-len(names) // 100)), 10 if len(names) <= _MOST_LABELLED else 6
    short = [name if len(name) <= 32 else name[:29] + "..." for name in map(one_line, names)]
    axes.set_yticks(
        ticks, [f"{i + 1}. {short[i]} ({100 * result.standings[i].score:+.1f})" for i in ticks], fontsize=size
    )
    axes.set_xticks(ticks, [str(i + 1) for i in ticks], fontsize=size, rotation=0 if size == 10 else 90)
    axes.set(xlabel="plays O, by rank", ylabel="plays X: rank, strategy (score)")
    for (row, column), value in np.ndenumerate(margins if len(names) <= _MOST_LABELLED else np.zeros((0, 0))):
        label = f"{round(value):+}" if round(value) else "0"
        axes.text(column, row, label, ha="center", va="center", color="white" if value < 0 else "black")
    return figure
