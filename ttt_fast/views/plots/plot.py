"""Draws a result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, overload

from matplotlib.figure import Figure

from ttt_fast.analysis.auditing.findings import Audit
from ttt_fast.analysis.best import Best
from ttt_fast.analysis.compare import Comparison
from ttt_fast.analysis.exact import Exact
from ttt_fast.analysis.goals import PAYOFFS
from ttt_fast.analysis.results import Result
from ttt_fast.analysis.search import Search
from ttt_fast.analysis.simulate import Simulation
from ttt_fast.analysis.sweep import Sweep
from ttt_fast.analysis.tournament import Tournament
from ttt_fast.errors import InputError, check_choice
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.staging import staged_file
from ttt_fast.views.plots.bars import draw_lengths, draw_outcomes, in_our_style
from ttt_fast.views.plots.boards import draw_cells, draw_losses
from ttt_fast.views.plots.curves import draw_sweep
from ttt_fast.views.plots.scores import draw_comparison, draw_search, draw_tournament
from ttt_fast.views.ratings import move_ratings, opening_ratings
from ttt_fast.views.wording import ENDINGS, matchup, method_in_words

_DRAWN_BY: dict[type, Callable[[Any], Figure]] = {
    Audit: draw_losses,
    Comparison: draw_comparison,
    Search: draw_search,
    Sweep: draw_sweep,
    Tournament: draw_tournament,
}


@overload
def plot(result: Result, out: PathLike, *, goal: str = "win", force: bool = False) -> Path: ...
@overload
def plot(result: Result, out: None = None, *, goal: str = "win", force: bool = False) -> Figure: ...
def plot(result: Result, out: PathLike | None = None, *, goal: str = "win", force: bool = False) -> Path | Figure:
    """Draws a result to a .png or .svg file or, with no file, returns the figure. `goal` ranks openings."""
    check_choice("the goal", goal, PAYOFFS)
    if out is None:
        with in_our_style():
            return _figure(result, goal)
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
        with in_our_style():
            _figure(result, goal).savefig(draft, format=suffix[1:], dpi=110, metadata={"Date": None})

    with staged_file(out, force) as draft:
        yield draw


def _figure(result: Result, goal: str) -> Figure:
    if isinstance(result, Simulation | Exact):
        title = f"{matchup(result)}: {f'{result.games:,} games' if isinstance(result, Simulation) else 'exact'}"
        if not result.groups:
            return draw_outcomes(title, result)
        return (
            draw_lengths(title, result.groups)
            if result.groups[0].cell is None
            else draw_cells(title, opening_ratings(result, goal), result.groups)
        )
    if isinstance(result, Best):
        title = f"{(result.turn or '').upper()} to move, by {method_in_words(result)}"
        return draw_cells(
            f"The game is over: {ENDINGS[result.result]}" if result.result else title,
            move_ratings(result),
            result.moves,
        )
    if type(result) not in _DRAWN_BY:
        raise InputError(f"there is no plot of {type(result).__name__}")
    return _DRAWN_BY[type(result)](result)
