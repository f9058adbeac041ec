"""Pictures of boards: heat maps, and losing games."""

import textwrap
from collections.abc import Sequence
from string import ascii_lowercase

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ttt_fast.analysis.auditing.findings import Audit, sides_of
from ttt_fast.analysis.best import RatedMove, SolvedMove
from ttt_fast.analysis.results import Group
from ttt_fast.game import Cells, Game, new_game
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.views.losses import different_losses, finding, why_lost
from ttt_fast.views.plots.bars import new_figure, rate_bars
from ttt_fast.views.ratings import CellRatings
from ttt_fast.views.wording import cell_list, one_line

_MARK_COLOURS = {"X": "#0072b2", "O": "#b84a00"}
_MOST_BARS, _MOST_LOSSES = 16, 4


def draw_cells(title: str, ratings: CellRatings, moves: Sequence[Group | RatedMove | SolvedMove]) -> Figure:
    rows, columns = ratings.board.count("/") + 1, ratings.board.index("/")
    inches = max(4.2 / max(rows, columns), 0.55)  # a cell
    figure = new_figure(title, inches * columns + (6 if moves else 1), max(inches * rows, 3.5) + 1.5)
    unknown = -0.5 if moves and isinstance(moves[0], SolvedMove) else -2  # an unsettled move is better than a loss
    ranked = sorted(moves, key=lambda move: -round(ratings.worths.get(move.cell or 0, unknown), 12))
    if not moves:
        _heat_map(figure.subplots(), ratings, rows, columns, inches)
        return figure
    left, right = figure.subplots(1, 2, width_ratios=[inches * columns, 5])
    _heat_map(left, ratings, rows, columns, inches)
    key = (
        "Lighter is better" + "; \u2605 is best" * bool(ratings.best) + "; ~ is too close to call" * bool(ratings.close)
    )
    if ratings.advice:
        key = "No move is proved best.\nDashed cells are advice; white ones are unsettled"
    left.set_title(f"{textwrap.fill(ratings.measure[0].upper() + ratings.measure[1:], 60)}\n{key}", fontsize=10)
    shown = ranked[:_MOST_BARS]
    if solved := [move for move in shown if isinstance(move, SolvedMove)]:
        bars = right.barh(
            range(len(solved)),
            [move.plies or 0 for move in solved],
            color=[_shade(ratings, move.cell) for move in solved],
        )
        words = [(move.value or "unsettled") + ", suggested" * (move.cell in ratings.advice) for move in solved]
        right.bar_label(bars, words, padding=3)
        right.set(
            xlabel="both sides' moves to the end of the game", xlim=(0, 1.15 * max(move.plies or 1 for move in solved))
        )
        right.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        rate_bars(right, [move.rates for move in shown if not isinstance(move, SolvedMove)])
    games = [f": {sum(counts):,}" if (counts := getattr(move, "counts", None)) else "" for move in shown]
    right.set_yticks(
        range(len(shown)),
        [cell_list([move.cell or 0], ratings.board) + count for move, count in zip(shown, games, strict=True)],
    )
    right.set(ylabel="cell: games" if any(games) else "cell", ylim=(len(shown) - 0.4, -0.6))
    some = f": the first {len(shown)} of {len(ranked)}" if len(ranked) > len(shown) else ""
    right.set_title(textwrap.fill(f"Ranked by {ratings.ranked_by}{some}", 60), fontsize=10)
    return figure


def draw_losses(result: Audit) -> Figure:
    game = new_game(result.size, result.k)
    sides, most = sides_of(result), _MOST_LOSSES if game.columns <= 8 else 2
    losses = [different_losses(game, side)[:most] for side in sides.values()]
    heights = [12 / most if games else 0.5 for games in losses]
    figure = new_figure(f"Where {one_line(result.strategy)} loses on {game}", 10, sum(heights) + 0.5)
    panels = figure.subfigures(len(sides), 1, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (name, side), games in zip(panels, sides.items(), losses, strict=True):
        key = "\nThese are the shortest; small numbers give the order of moves." * bool(games)
        panel.suptitle(finding(name, side) + key, fontsize=10)
        for number, (moves, fatal) in enumerate(games, 1):
            axes = panel.add_subplot(1, most, number, title=why_lost(side, fatal) or f"{len(moves)} moves")
            axes.title.set_fontsize(10)
            _game(axes, game, result.first, moves, fatal, 300 / most / max(game.rows, game.columns))
    return figure


def _blank_board(axes: Axes, rows: int, columns: int) -> None:
    axes.set(xlim=(-0.53, columns - 0.47), ylim=(rows - 0.47, -0.53), aspect="equal")
    axes.set_frame_on(False)
    is_lettered = rows * columns > MOST_UNLETTERED_CELLS
    axes.set_xticks(range(columns * is_lettered), list(ascii_lowercase[: columns * is_lettered]))
    axes.set_yticks(range(rows * is_lettered), [str(row + 1) for row in range(rows * is_lettered)])
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=9)
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, "#999999", linewidth=0.8)
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, "#999999", linewidth=0.8)


def _mark(axes: Axes, row: int, column: int, mark: str, size: float) -> None:
    axes.text(column, row, mark, ha="center", va="center_baseline", color=_MARK_COLOURS[mark], size=size, weight="bold")


def _outline(axes: Axes, row: int, column: int, fill: str) -> None:
    axes.add_patch(
        Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, facecolor=fill, edgecolor="black", linestyle="--")
    )


def _shade(ratings: CellRatings, cell: int) -> tuple[float, ...]:
    if cell not in ratings.worths:
        return (1.0, 1.0, 1.0)
    low, high = min(ratings.worths.values()), max(ratings.worths.values())
    return tuple(
        matplotlib.colormaps["cividis"]((ratings.worths[cell] - low) / (high - low) if high - low > 1e-12 else 0.75)[:3]
    )


def _ink(colour: Sequence[float]) -> str:
    return "white" if np.dot(colour[:3], (0.3, 0.59, 0.11)) < 0.5 else "black"


def _heat_map(axes: Axes, ratings: CellRatings, rows: int, columns: int, inches: float) -> None:
    _blank_board(axes, rows, columns)
    for cell, mark in enumerate(ratings.board.replace("/", "")):
        (row, column), shade = divmod(cell, columns), _shade(ratings, cell)
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, zorder=0))
        axes.text(column - 0.45, row - 0.44, str(cell), va="top", color=_ink(shade), fontsize=min(10 * inches, 8))
        if mark != ".":
            _mark(axes, row, column, mark, 36 * inches)
        elif cell in ratings.labels:
            weight = "bold" if cell in ratings.best else "normal"
            axes.text(
                column,
                row + 0.05,
                ratings.labels[cell],
                ha="center",
                va="center",
                color=_ink(shade),
                fontsize=min(14 * inches, 14),
                weight=weight,
            )
        if cell in ratings.advice:
            _outline(axes, row, column, "none")
        if cell in ratings.best + ratings.close:
            axes.text(
                column + 0.46,
                row - 0.46,
                "\u2605" if cell in ratings.best else "~",
                ha="right",
                va="top",
                color=_ink(shade),
                fontsize=min(18 * inches, 16),
            )


def _game(axes: Axes, game: Game, first: str, moves: Cells, fatal: int | None, size: float) -> None:
    _blank_board(axes, game.rows, game.columns)
    for number, cell in enumerate(moves):
        (row, column), mark = divmod(cell, game.columns), "XO"[(number + (first == "o")) % 2]
        if number == fatal:
            _outline(axes, row, column, "#f0e442")
        _mark(axes, row, column, mark, size)
        axes.text(column + 0.42, row + 0.42, str(number + 1), ha="right", va="bottom", fontsize=min(0.5 * size, 10))
