"""A sweep as curves."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_fast.analysis.sweep import Row, Sweep
from ttt_fast.views.plots.bars import new_figure
from ttt_fast.views.verdicts import sweep_title, swept
from ttt_fast.views.wording import OUTCOME_NAMES, one_line

_MOST_IN_LEGEND, _MOST_MARKED = 12, 30


def draw_sweep(result: Sweep) -> Figure:
    """A panel for each outcome. The field with the most values runs across, and the others tell the curves apart."""
    names = swept(result)
    across = max(names, key=lambda name: len({getattr(row, name) for row in result.rows}))
    curves = defaultdict[str, list[Row]](list)
    for row in result.rows:
        curves[", ".join(f"{name}={getattr(row, name)}" for name in names if name != across)].append(row)
    figure = new_figure(sweep_title(result) + ", with 95% intervals" * bool(result.games), 12, 4.8)
    for outcome, axes in enumerate(figure.subplots(1, 3, sharey=True)):
        for label, rows in curves.items():
            if not isinstance(getattr(rows[0], across), str):
                rows = sorted(rows, key=lambda row: getattr(row, across))
            values, rates = [getattr(row, across) for row in rows], [row.rates[outcome] for row in rows]
            (line,) = axes.plot(
                values, rates, marker="o" * (len(rows) <= _MOST_MARKED), markersize=4, label=one_line(label)
            )
            ends = [
                row.intervals[outcome] if row.intervals else (rate, rate) for row, rate in zip(rows, rates, strict=True)
            ]
            axes.fill_between(values, *np.transpose(ends), color=line.get_color(), alpha=0.25, linewidth=0)
        axes.set(title=OUTCOME_NAMES[outcome], xlabel=across)
        axes.tick_params("x", labelrotation=45 * isinstance(values[0], str))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if 1 < len(curves) <= _MOST_IN_LEGEND:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure
