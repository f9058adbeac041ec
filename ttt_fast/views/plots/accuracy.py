"""The picture of accuracy: by ply, and for several strategies as a learning curve."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ttt_fast.results.accuracy import Accuracy, StrategyAccuracy
from ttt_fast.views.plots.figures import COLOURS, draw_curve, labels_for, new_figure
from ttt_fast.views.wording import accuracy_title

_MOST_BY_PLY = 8  # strategies. Of more, that many are taken at even steps.


def draw_accuracy(result: Accuracy) -> Figure:
    strategies, names = result.strategies, [each.strategy for each in result.strategies]
    unsettled = f"; {result.unsettled:,} unsettled" if result.unsettled else ""
    figure = new_figure(accuracy_title(result) + unsettled, 9 if len(names) == 1 else 13, 5)
    if len(names) == 1:
        by_ply = figure.subplots()
    else:
        curve, by_ply = figure.subplots(1, 2)
        shares = [np.nan if each.accuracy is None else each.accuracy for each in strategies]
        draw_curve(curve, names, shares, [each.interval for each in strategies], "accuracy")
    shown, labels = np.linspace(0, len(names) - 1, min(len(names), _MOST_BY_PLY)).round().astype(int), labels_for(names)
    colours = colormaps["cividis"](np.linspace(0.9, 0, len(shown))) if len(shown) > 1 else COLOURS[:1]
    for at, colour in zip(shown, colours, strict=True):
        _draw_plies(by_ply, strategies[at], colour, 0.25 / len(shown) ** 0.5)
    has_intervals = any(strategies[at].interval for at in shown)
    by_ply.set(
        xlabel="ply (marks on the board)", ylabel="accuracy" + ", with 95% intervals" * has_intervals, ylim=(0, 1.03)
    )
    by_ply.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    by_ply.grid(axis="y", color="#eeeeee")
    figure.legend(by_ply.lines, [labels[at] for at in shown], loc="outside right center", frameon=False)
    return figure


def _draw_plies(axes: Axes, strategy: StrategyAccuracy, colour: object, opacity: float) -> None:
    rows = [each for each in strategy.by_ply if each.positions]
    plies = [each.ply for each in rows]
    axes.plot(plies, np.array([each.accuracy for each in rows]), marker="o", markersize=4, color=colour)
    if strategy.interval:
        axes.fill_between(
            plies, *np.array([each.interval for each in rows]).T, color=colour, alpha=opacity, linewidth=0
        )
