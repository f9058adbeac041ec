"""Each result as a picture. Colours are Okabe and Ito's, and cividis; nothing is told by colour alone."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_fast.analysis.audit import Audit
from ttt_fast.analysis.best import Best, RatedMove, SolvedMove
from ttt_fast.analysis.exact import Exact
from ttt_fast.analysis.goals import PAYOFFS
from ttt_fast.analysis.results import Group, Result
from ttt_fast.analysis.simulate import Simulation
from ttt_fast.analysis.tournament import Tournament
from ttt_fast.errors import InputError, check_choice
from ttt_fast.game.game import Cells, Game, new_game
from ttt_fast.storage.staging import PathLike, staged_file
from ttt_fast.views.figures import (
    CellFigures,
    different_losses,
    matchup,
    method_in_words,
    move_figures,
    one_line,
    opening_figures,
    percent,
)
from ttt_fast.views.text import ENDINGS, OUTCOME_NAMES

_COLOURS = ("#0072b2", "#d9d9d9", "#e69f00")  # by outcome
_MARK_COLOURS = {"X": "#0072b2", "O": "#b84a00"}
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "ttt",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_MOST_BARS, _MOST_LOSSES, _MOST_LABELLED = 16, 4, 20


def plot(result: Result, out: PathLike, *, goal: str = "win", force: bool = False) -> Path:
    """Draws the result of simulate, exact, best, audit or tournament to a .png or .svg file. `goal` ranks openings."""
    check_choice("the goal", goal, PAYOFFS)
    with plotting(out, goal, force) as draw:
        draw(result)
    return Path(out)


@contextmanager
def plotting(out: PathLike, goal: str, force: bool) -> Iterator[Callable[[Result], None]]:
    """Checks the path at once, and gives the function that draws."""
    suffix = Path(out).suffix.lower()
    if suffix not in (".png", ".svg"):
        raise InputError(f"a plot's name must end in .png or .svg, not {str(out)!r}")

    def draw(result: Result) -> None:
        with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
            _figure(result, goal).savefig(draft, format=suffix[1:], dpi=110, metadata={"Date": None})

    with staged_file(out, force) as draft:
        yield draw


def _figure(result: Result, goal: str) -> Figure:
    if isinstance(result, Simulation | Exact):
        title = f"{matchup(result)}: {f'{result.games:,} games' if isinstance(result, Simulation) else 'exact'}"
        if not result.groups:
            return _outcomes(title, result)
        return (
            _lengths(title, result.groups)
            if result.groups[0].cell is None
            else _cells(title, opening_figures(result, goal), result.groups)
        )
    if isinstance(result, Best):
        title = f"{(result.turn or '').upper()} to move, by {method_in_words(result)}"
        return _cells(
            f"The game is over: {ENDINGS[result.result]}" if result.result else title,
            move_figures(result),
            result.moves,
        )
    if isinstance(result, Tournament):
        return _matrix(result)
    if isinstance(result, Audit):
        return _losses(result)
    raise InputError(
        f"there is no plot of {type(result).__name__}; there is of simulate, exact, best, audit and tournament"
    )


def _new_figure(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(textwrap.fill(title, int(10 * width), max_lines=3), fontweight="bold", fontsize=11)
    return figure


def _outcomes(title: str, result: Simulation | Exact) -> Figure:
    figure = _new_figure(title, 7, 4)
    axes = figure.subplots()
    errors = abs(np.transpose(result.intervals) - result.rates) if isinstance(result, Simulation) else None
    bars = axes.bar(OUTCOME_NAMES, result.rates, color=_COLOURS, yerr=errors, capsize=6)
    axes.bar_label(bars, [percent(rate) for rate in result.rates], padding=3)
    axes.set(ylabel="share of games" + ("" if errors is None else ", with 95% intervals"), ymargin=0.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _lengths(title: str, groups: Sequence[Group]) -> Figure:
    figure = _new_figure(title, 8, 4.5)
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


def _blank_board(axes: Axes, rows: int, columns: int) -> None:
    axes.set(xlim=(-0.53, columns - 0.47), ylim=(rows - 0.47, -0.53), aspect="equal")
    axes.set_axis_off()
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, "#999999", linewidth=0.8)
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, "#999999", linewidth=0.8)


def _cells(title: str, figures: CellFigures, moves: Sequence[Group | RatedMove | SolvedMove]) -> Figure:
    rows, columns = figures.board.count("/") + 1, figures.board.index("/")
    inches = max(4.2 / max(rows, columns), 0.55)  # a cell
    figure = _new_figure(title, inches * columns + (6 if moves else 1), max(inches * rows, 3.5) + 1.5)
    ranked = sorted(moves, key=lambda move: -round(figures.worths.get(move.cell or 0, -2), 12))
    if not moves:
        _heat_map(figure.subplots(), figures, rows, columns, inches)
        return figure
    left, right = figure.subplots(1, 2, width_ratios=[inches * columns, 5])
    _heat_map(left, figures, rows, columns, inches)
    close = ", and ~ too close to call" if figures.close else ""
    left.set_title(
        f"{figures.measure[0].upper()}{figures.measure[1:]}\nLighter is better; \u2605 is best{close}", fontsize=10
    )
    shown = ranked[:_MOST_BARS]
    if solved := [move for move in shown if isinstance(move, SolvedMove)]:
        bars = right.barh(
            range(len(solved)),
            [move.plies or 0 for move in solved],
            color=[_shade(figures, move.cell) for move in solved],
        )
        right.bar_label(bars, [move.value or "unsettled" for move in solved], padding=3)
        right.set(xlabel="moves to the end of the game", xmargin=0.15)
        right.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        _rate_bars(right, [move for move in shown if not isinstance(move, SolvedMove)])
    games = [f" ({sum(counts):,})" if (counts := getattr(move, "counts", None)) else "" for move in shown]
    right.set_yticks(range(len(shown)), [f"{move.cell}{count}" for move, count in zip(shown, games, strict=True)])
    right.set(ylabel="cell (games)" if any(games) else "cell", ylim=(len(shown) - 0.4, -0.6))
    some = f": the first {len(shown)} of {len(ranked)}" if len(ranked) > len(shown) else ""
    right.set_title(textwrap.fill(f"Ranked by {figures.ranked_by}{some}", 60), fontsize=10)
    return figure


def _shade(figures: CellFigures, cell: int) -> tuple[float, ...]:
    if cell not in figures.worths:
        return (1.0, 1.0, 1.0)
    low, high = min(figures.worths.values()), max(figures.worths.values())
    return tuple(
        matplotlib.colormaps["cividis"]((figures.worths[cell] - low) / (high - low) if high - low > 1e-12 else 0.75)[:3]
    )


def _ink(colour: Sequence[float]) -> str:
    return "white" if np.dot(colour[:3], (0.3, 0.59, 0.11)) < 0.5 else "black"


def _heat_map(axes: Axes, figures: CellFigures, rows: int, columns: int, inches: float) -> None:
    _blank_board(axes, rows, columns)
    for cell, mark in enumerate(figures.board.replace("/", "")):
        (row, column), shade = divmod(cell, columns), _shade(figures, cell)
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, zorder=0))
        axes.text(column - 0.45, row - 0.44, str(cell), va="top", color=_ink(shade), fontsize=min(10 * inches, 8))
        if mark != ".":
            axes.text(
                column,
                row,
                mark,
                ha="center",
                va="center_baseline",
                color=_MARK_COLOURS[mark],
                fontsize=36 * inches,
                weight="bold",
            )
        elif cell in figures.labels:
            weight = "bold" if cell in figures.best else "normal"
            axes.text(
                column,
                row + 0.05,
                figures.labels[cell],
                ha="center",
                va="center",
                color=_ink(shade),
                fontsize=min(14 * inches, 14),
                weight=weight,
            )
        if cell in figures.best + figures.close:
            axes.text(
                column + 0.46,
                row - 0.46,
                "\u2605" if cell in figures.best else "~",
                ha="right",
                va="top",
                color=_ink(shade),
                fontsize=min(18 * inches, 16),
            )


def _rate_bars(axes: Axes, moves: Sequence[Group | RatedMove]) -> None:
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


def _matrix(result: Tournament) -> Figure:
    names = [standing.strategy for standing in result.standings]
    margin = {(match.x, match.o): 100 * (match.rates.x - match.rates.o) for match in result.matches}
    margins, side = np.array([[margin[x, o] for o in names] for x in names]), min(max(0.6 * len(names), 3.5), 12)
    how = "exact" if result.method == "exact" else f"{result.games:,} games a match"
    figure = _new_figure(f"A tournament on {result.size}, k={result.k}: {how}", side + 4.5, side + 1.3)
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


def _losses(result: Audit) -> Figure:
    game = new_game(result.size, result.k)
    losses = [different_losses(game, side)[:_MOST_LOSSES] for side in (result.x, result.o)]
    heights = [3.0 if games else 0.5 for games in losses]
    figure = _new_figure(f"Where {one_line(result.strategy)} loses on {game}", 10, sum(heights) + 0.5)
    panels = figure.subfigures(2, 1, squeeze=False, height_ratios=heights)[:, 0]
    for panel, name, side, games in zip(panels, "XO", (result.x, result.o), losses, strict=True):
        counts = (
            f"it can lose {side.losing_games:,} games, {side.losing_classes:,} up to symmetry. "
            "These are the shortest; small numbers give the order of moves."
        )
        panel.suptitle(f"As {name} {'it is unbeatable.' if side.unbeatable else counts}", fontsize=10)
        for number, (moves, fatal) in enumerate(games, 1):
            _game(panel.add_subplot(1, _MOST_LOSSES, number), game, result.first, moves, fatal)
    return figure


def _game(axes: Axes, game: Game, first: str, moves: Cells, fatal: int | None) -> None:
    _blank_board(axes, game.rows, game.columns)
    for number, cell in enumerate(moves):
        (row, column), mark = divmod(cell, game.columns), "XO"[(number + (first == "o")) % 2]
        if number == fatal:
            axes.add_patch(
                Rectangle(
                    (column - 0.46, row - 0.46), 0.92, 0.92, facecolor="#f0e442", edgecolor="black", linestyle="--"
                )
            )
        size = 75 / max(game.rows, game.columns)
        axes.text(
            column,
            row,
            mark,
            ha="center",
            va="center_baseline",
            color=_MARK_COLOURS[mark],
            fontsize=size,
            weight="bold",
        )
        axes.text(column + 0.42, row + 0.42, str(number + 1), ha="right", va="bottom", fontsize=min(0.5 * size, 10))
    axes.set_title("lost from the start" if fatal is None else f"move {fatal + 1} is fatal", fontsize=10)
