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

from ttt_fast.errors import counted
from ttt_fast.game import GRAVITY, Cells, Position
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.results.odds import Group
from ttt_fast.results.positions import RatedMove, SolvedMove
from ttt_fast.results.strategies import Audit, sides_of, start_of
from ttt_fast.views.plots.figures import new_figure, rate_bars
from ttt_fast.views.ratings import CellRatings
from ttt_fast.views.wording import (
    different_losses,
    exploitability_text,
    finding,
    move_label,
    move_noun,
    one_line,
    why_lost,
)

_MARK_COLOURS = {"X": "#0072b2", "O": "#b84a00"}
_MOST_BARS, _MOST_LOSSES = 16, 4
_ROW_OF_VALUES = -1.2  # under gravity, above the board

Move = Group | RatedMove | SolvedMove


def draw_cells(title: str, ratings: CellRatings, moves: Sequence[Move], line: Cells = ()) -> Figure:
    rows, columns = ratings.board.count("/") + 1, ratings.board.index("/")
    inches = max(4.2 / max(rows, columns), 0.75 if ratings.variant == GRAVITY else 0.55)  # a cell
    figure = new_figure(title, inches * columns + (6 if moves else 1), max(inches * rows, 3.5) + 1.5)
    if not moves:
        _heat_map(figure.subplots(), ratings, rows, columns, inches)
        _light_up(figure.axes[0], line, columns)
        return figure
    left, right = figure.subplots(1, 2, width_ratios=[inches * columns, 5])
    _heat_map(left, ratings, rows, columns, inches)
    key = "Lighter is better"
    if ratings.best:
        key += "; \u2605 is best"
    if ratings.close:
        key += "; ~ is too close to call"
    if ratings.advice:
        key = f"No move is proved best.\nDashed {move_noun(ratings.variant)}s are advice; white ones are unsettled"
    left.set_title(f"{textwrap.fill(ratings.measure[0].upper() + ratings.measure[1:], 60)}\n{key}", fontsize=10)
    _ranked_bars(right, ratings, moves)
    return figure


def _ranked_bars(axes: Axes, ratings: CellRatings, moves: Sequence[Move]) -> None:
    unknown = -0.5 if isinstance(moves[0], SolvedMove) else -2  # an unsettled move is better than a loss
    shown = sorted(moves, key=lambda move: -round(ratings.worths.get(move.cell or 0, unknown), 12))[:_MOST_BARS]
    solved = [move for move in shown if isinstance(move, SolvedMove)]
    rated = [move for move in shown if not isinstance(move, SolvedMove)]
    if solved:
        plies = [move.plies or 0 for move in solved]
        bars = axes.barh(range(len(solved)), plies, color=[_shade(ratings, move.cell) for move in solved])
        notes = dict.fromkeys(ratings.advice, ", suggested")
        axes.bar_label(bars, [(move.value or "unsettled") + notes.get(move.cell, "") for move in solved], padding=3)
        axes.set(xlabel="both sides' moves to the end of the game", xlim=(0, 1.15 * max(1, *plies)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        rate_bars(axes, [move.rates for move in rated])
    games = {move.cell: f": {sum(move.counts):,}" for move in rated if move.counts}
    labels = [move_label(move.cell or 0, ratings.board, ratings.variant) + games.get(move.cell, "") for move in shown]
    axes.set_yticks(range(len(shown)), labels)
    axes.set(ylabel=move_noun(ratings.variant) + (": games" if games else ""), ylim=(len(shown) - 0.4, -0.6))
    some = f": the first {len(shown)} of {len(moves)}" if len(moves) > len(shown) else ""
    axes.set_title(textwrap.fill(f"Ranked by {ratings.ranked_by}{some}", 60), fontsize=10)


def draw_losses(result: Audit) -> Figure:
    start, sides = start_of(result), sides_of(result)
    game = start.game
    most = _MOST_LOSSES if game.columns <= 8 else 2
    losses = [different_losses(start, side)[:most] for side in sides.values()]
    heights = [12 / most if games else 0.5 for games in losses]
    title = f"Where {one_line(result.strategy)} loses on {game}. {exploitability_text(result)}"
    figure = new_figure(title, 10, sum(heights) + 0.7)
    panels = figure.subfigures(len(sides), 1, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (name, side), games in zip(panels, sides.items(), losses, strict=True):
        key = "\nThese are the shortest; small numbers give the order of moves." if games else ""
        panel.suptitle(finding(name, side, result.black_box) + key, fontsize=10)
        for number, (moves, fatal) in enumerate(games, 1):
            axes = panel.add_subplot(1, most, number, title=why_lost(side, fatal) or counted(len(moves), "move"))
            axes.title.set_fontsize(10)
            draw_game(axes, start, moves, fatal, 300 / most / max(game.rows, game.columns))
    return figure


def _blank_board(axes: Axes, rows: int, columns: int, variant: str | None) -> None:
    axes.set(xlim=(-0.53, columns - 0.47), ylim=(rows - 0.47, -0.53), aspect="equal")
    axes.set_frame_on(False)
    if variant == GRAVITY:
        axes.set_xticks(range(columns), [str(column + 1) for column in range(columns)])
        axes.set_yticks([])
    elif rows * columns > MOST_UNLETTERED_CELLS:
        axes.set_xticks(range(columns), list(ascii_lowercase[:columns]))
        axes.set_yticks(range(rows), [str(row + 1) for row in range(rows)])
    else:
        axes.set(xticks=[], yticks=[])
    axes.tick_params(length=0, labeltop=variant != GRAVITY, labelbottom=variant == GRAVITY, labelsize=9)
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, "#999999", linewidth=0.8)
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, "#999999", linewidth=0.8)


def _mark(axes: Axes, row: int, column: int, mark: str, size: float) -> None:
    axes.text(column, row, mark, ha="center", va="center_baseline", color=_MARK_COLOURS[mark], size=size, weight="bold")


def _outline(axes: Axes, row: float, column: int, fill: str) -> None:
    corner = column - 0.46, row - 0.46
    axes.add_patch(Rectangle(corner, 0.92, 0.92, facecolor=fill, edgecolor="black", linestyle="--"))


def _light_up(axes: Axes, line: Cells, columns: int) -> None:
    for cell in line:
        axes.add_patch(Rectangle((cell % columns - 0.5, cell // columns - 0.5), 1, 1, facecolor="#b5e3d0", zorder=0.5))


def _shade(ratings: CellRatings, cell: int) -> tuple[float, ...]:
    if cell not in ratings.worths:
        return (1.0, 1.0, 1.0)
    low, high = min(ratings.worths.values()), max(ratings.worths.values())
    level = (ratings.worths[cell] - low) / (high - low) if high - low > 1e-12 else 0.75
    return matplotlib.colormaps["cividis"](level)[:3]


def _heat_map(axes: Axes, ratings: CellRatings, rows: int, columns: int, inches: float) -> None:
    _blank_board(axes, rows, columns, ratings.variant)
    has_gravity = ratings.variant == GRAVITY
    if has_gravity and ratings.labels:
        axes.set_ylim(top=_ROW_OF_VALUES - 0.53)
    for cell, mark in enumerate(ratings.board.replace("/", "")):
        row, column = _ROW_OF_VALUES if has_gravity else cell // columns, cell % columns
        shade = _shade(ratings, cell)
        ink = "white" if np.dot(shade, (0.3, 0.59, 0.11)) < 0.5 else "black"
        if cell in ratings.worths:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, zorder=0))
        if not has_gravity:
            axes.text(column - 0.45, row - 0.44, str(cell), va="top", color=ink, size=min(10 * inches, 8))
        if mark != ".":
            _mark(axes, cell // columns, column, mark, 36 * inches)
        elif cell in ratings.labels:
            label = axes.text(column, row + 0.05, ratings.labels[cell], ha="center", va="center", color=ink)
            label.set(size=min(14 * inches, 14), weight="bold" if cell in ratings.best else "normal")
        if cell in ratings.advice:
            _outline(axes, row, column, "none")
        if cell in ratings.best + ratings.close:
            sign = "\u2605" if cell in ratings.best else "~"
            axes.text(column + 0.46, row - 0.46, sign, ha="right", va="top", color=ink, size=min(18 * inches, 16))


def draw_game(axes: Axes, start: Position, moves: Cells, fatal: int | None, size: float, line: Cells = ()) -> None:
    game = start.game
    _blank_board(axes, game.rows, game.columns, game.variant)
    for cell, mark in enumerate(start.flat):
        if mark != ".":
            _mark(axes, *divmod(cell, game.columns), mark, size)
    _light_up(axes, line, game.columns)
    for number, cell in enumerate(moves):
        row, column = divmod(cell, game.columns)
        if number == fatal:
            _outline(axes, row, column, "#f0e442")
        _mark(axes, row, column, "XO"[(start.mover + number) % 2], size)
        axes.text(column + 0.42, row + 0.42, str(number + 1), ha="right", va="bottom", fontsize=min(0.5 * size, 10))
