"""Our style of figure, and bars of outcomes. Colours are Okabe and Ito's, and cividis, for colour-blind readers."""

import io
import math
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_fast.results.fields import Interval
from ttt_fast.results.matches import Exact, Simulation
from ttt_fast.results.odds import Group, mean_length
from ttt_fast.views.wording import OUTCOME_NAMES, percent, short_names

COLOURS = ("#0072b2", "#d9d9d9", "#e69f00")  # by outcome
LABEL_WIDTH = 40  # characters
_STYLE = {
    "text.parse_math": False,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "ttt",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def in_our_style() -> AbstractContextManager[None]:
    """And nothing from the user's matplotlibrc."""
    return matplotlib.style.context(["default", _STYLE])


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        with in_our_style(), io.BytesIO() as picture:
            self.savefig(picture, format="png")
            return picture.getvalue()


def new_figure(title: str, width: float, height: float) -> Figure:
    figure = _Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(textwrap.fill(title, int(10 * width), max_lines=3), fontweight="bold", fontsize=11)
    return figure


def draw_outcomes(title: str, result: Simulation | Exact) -> Figure:
    figure = new_figure(title, 7, 4)
    axes = figure.subplots()
    errors = abs(np.transpose(result.intervals) - result.rates) if isinstance(result, Simulation) else None
    bars = axes.bar(OUTCOME_NAMES, result.rates, color=COLOURS, yerr=errors, capsize=6)
    axes.bar_label(bars, [percent(rate) for rate in result.rates], padding=3)
    axes.set(
        xlabel="outcome", ylabel="share of games" + ("" if errors is None else ", with 95% intervals"), ymargin=0.1
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def draw_lengths(title: str, groups: Sequence[Group]) -> Figure:
    figure = new_figure(title, 8, 4.5)
    axes = figure.subplots()
    below = np.zeros(len(groups))
    for outcome, name in enumerate(OUTCOME_NAMES):
        shares = np.array([group.share * group.rates[outcome] for group in groups])
        axes.bar([group.length or 0 for group in groups], shares, 0.9, below, color=COLOURS[outcome], label=name)
        below = below + shares
    axes.set_xlabel(f"moves played, by both sides: the mean is {mean_length(groups):.2f}")
    axes.set(ylabel="share of games", ylim=(0, 1.05 * below.max()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def error_bars(values: Sequence[float], intervals: Sequence[Interval | None]) -> np.ndarray | None:
    """As matplotlib takes them. A value with no interval has a bar of no length, unless none has one."""
    ends = [interval or (value, value) for value, interval in zip(values, intervals, strict=True)]
    return abs(np.array(ends).T - values) if any(intervals) else None


def labels_for(names: Sequence[str]) -> list[str]:
    short = short_names(names, LABEL_WIDTH)
    return [textwrap.fill(short[name], LABEL_WIDTH) for name in names]


def draw_curve(
    axes: Axes, names: Sequence[str], values: Sequence[float], intervals: Sequence[Interval | None], measure: str
) -> None:
    """A learning curve: the strategies in the order that they were given."""
    errors, labels, every = error_bars(values, intervals), labels_for(names), math.ceil(len(names) / 24)
    axes.errorbar(range(len(values)), values, errors, marker="o", capsize=3, color=COLOURS[0], clip_on=False)
    axes.set_xticks(range(0, len(labels), every), labels[::every], rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlabel="strategy", ylabel=measure if errors is None else f"{measure}, with 95% intervals")
    axes.grid(axis="y", color="#eeeeee")


def rate_bars(axes: Axes, odds: Sequence[Sequence[float] | None]) -> None:
    rates = np.array([each or (0, 0, 0) for each in odds])
    for outcome, name in enumerate(OUTCOME_NAMES):
        left = rates[:, :outcome].sum(1)
        bars = axes.barh(range(len(odds)), rates[:, outcome], left=left, color=COLOURS[outcome], label=name)
        labels = [f"{100 * rate:.1f}" if rate > 0.07 else "" for rate in rates[:, outcome]]
        axes.bar_label(bars, labels, label_type="center", fontsize=8, color="black" if outcome else "white")
    axes.set(xlim=(0, 1), xlabel="share of games")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.figure.legend(loc="outside lower right", ncols=3, frameon=False)
