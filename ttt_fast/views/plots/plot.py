"""Draws a result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import overload

from matplotlib.figure import Figure

from ttt_fast.errors import InputError, counted, note_unused
from ttt_fast.files.paths import PathLike
from ttt_fast.files.staging import staged_file
from ttt_fast.results.accuracy import Accuracy
from ttt_fast.results.base import Result
from ttt_fast.results.goals import opening_goal
from ttt_fast.results.matches import Comparison, Exact, Simulation, Sweep, Tournament
from ttt_fast.results.positions import Best, Blunders, Review
from ttt_fast.results.strategies import Audit, Search, Tuning
from ttt_fast.views.plots.accuracy import draw_accuracy
from ttt_fast.views.plots.boards import draw_cells, draw_losses
from ttt_fast.views.plots.figures import draw_lengths, draw_outcomes, in_our_style
from ttt_fast.views.plots.reviews import draw_blunders, draw_review
from ttt_fast.views.plots.scores import draw_comparison, draw_search, draw_sweep, draw_tournament, draw_tuning
from ttt_fast.views.ratings import move_ratings, opening_ratings
from ttt_fast.views.wording import ENDINGS, game_text, matchup, method_in_words


@overload
def plot(result: Result, out: PathLike, *, goal: str | None = None, force: bool = False) -> Path: ...
@overload
def plot(result: Result, out: None = None, *, goal: str | None = None, force: bool = False) -> Figure: ...
def plot(result: Result, out: PathLike | None = None, *, goal: str | None = None, force: bool = False) -> Path | Figure:
    """Draws a result to a .png, .svg or .pdf file or, with no file, returns the figure. `goal` ranks openings."""
    groups = result.groups if isinstance(result, Simulation | Exact) else None
    goal = opening_goal(goal, bool(groups and groups[0].cell is not None))
    if out is None:
        note_unused("no file is written", force=force)
        with in_our_style():
            return _figure(result, goal)
    with plotting(out, goal, force) as draw:
        draw(result)
    return Path(out)


@contextmanager
def plotting(out: PathLike, goal: str, force: bool) -> Iterator[Callable[[Result], None]]:
    """Checks the path at once, and gives the function that draws."""
    suffix = Path(out).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise InputError(f"a plot's name must end in .png, .svg or .pdf, not {str(out)!r}")

    def draw(result: Result) -> None:
        with in_our_style():
            undated = {"CreationDate" if suffix == ".pdf" else "Date": None}  # so that one result gives one file
            _figure(result, goal).savefig(draft, format=suffix[1:], dpi=110, metadata=undated)

    with staged_file(out, force) as draft:
        yield draw


def _figure(result: Result, goal: str) -> Figure:
    match result:
        case Simulation():
            return _match(
                f"{matchup(result)}: {counted(result.games, 'game')}", result, goal, pooled=bool(result.symmetric)
            )
        case Exact():
            return _match(f"{matchup(result)}: exact", result, goal, pooled=False)
        case Best(result=str(ending)):
            return draw_cells(
                f"The game is over: {ENDINGS[ending]}", move_ratings(result), (), result.completed_line or ()
            )
        case Best(turn=str(turn)):
            title = f"{turn.upper()} to move on {game_text(result)}, by {method_in_words(result)}"
            return draw_cells(title, move_ratings(result), result.moves)
        case Accuracy():
            return draw_accuracy(result)
        case Audit():
            return draw_losses(result)
        case Comparison():
            return draw_comparison(result)
        case Review():
            return draw_review(result)
        case Blunders():
            return draw_blunders(result)
        case Search():
            return draw_search(result)
        case Sweep():
            return draw_sweep(result)
        case Tuning():
            return draw_tuning(result)
        case Tournament():
            return draw_tournament(result)
    raise InputError(f"there is no plot of {type(result).__name__}")


def _match(title: str, result: Simulation | Exact, goal: str, pooled: bool) -> Figure:
    if not result.groups:
        return draw_outcomes(title, result)
    if result.groups[0].cell is None:
        return draw_lengths(title, result.groups)
    return draw_cells(title, opening_ratings(result, goal, pooled), result.groups)
