"""A tournament as a heat map of its matches."""

import numpy as np
from matplotlib.figure import Figure

from ttt_fast.analysis.tournament import Tournament
from ttt_fast.views.plots.bars import new_figure
from ttt_fast.views.wording import one_line

_MOST_LABELLED = 20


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
