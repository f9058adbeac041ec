"""A tournament as a heat map of its matches."""

import numpy as np
from matplotlib.axes import Axes

from ttt_fast.analysis.tournament import Tournament

_MOST_LABELLED = 20


def draw_matrix(axes: Axes, result: Tournament) -> None:
    ranks = {standing.strategy: rank for rank, standing in enumerate(result.standings)}
    margins = np.zeros((len(ranks), len(ranks)))
    for match in result.matches:
        margins[ranks[match.x], ranks[match.o]] = 100 * (match.rates.x - match.rates.o)
    image = axes.imshow(margins, cmap="cividis", vmin=-100, vmax=100, aspect="auto")
    axes.figure.colorbar(image, label="X's wins minus losses, in 100 games")
    ticks = range(0, len(ranks), -(-len(ranks) // _MOST_LABELLED))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [str(tick + 1) for tick in ticks])
    axes.set(xlabel="plays O, by rank", ylabel="plays X, by rank")
    axes.set_title("Each match", fontsize=10)
    for (row, column), value in np.ndenumerate(margins if len(ranks) <= _MOST_LABELLED else np.zeros((0, 0))):
        label = f"{round(value):+}" if round(value) else "0"
        axes.text(column, row, label, ha="center", va="center", color="white" if value < 0 else "black")
