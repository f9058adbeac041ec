"""Results go to stdout. Progress, notices and errors go to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO, TypeVar

from ttt_fast.errors import printable, warn
from ttt_fast.results.base import Result, json_text
from ttt_fast.results.positions import Best
from ttt_fast.runtime import progress
from ttt_fast.runtime.interrupts import unfinished

R = TypeVar("R", bound=Result)
_QUIET_SECONDS = 0.4


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def take_stdout() -> TextIO:
    """Gives the only way left to stdout. Whatever a bot prints, by Python, C or a child process, goes to stderr.

    That is never undone, since a C library may hold its text back until the process exits.
    """
    if sys.stdout is None:  # the command was started with it closed
        return open(os.devnull, "w", encoding="utf-8", errors="backslashreplace")
    descriptor, encoding = os.dup(1), sys.stdout.encoding
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return open(descriptor, "w", encoding=encoding, errors="backslashreplace")


def answer(
    question: Callable[..., R],
    view: Callable[[R], Iterable[str]],
    json: bool,
    plot: str | None = None,
    plot_goal: str = "win",
    **options: Any,
) -> R:
    """Asks with those of the options that were given, draws and prints."""
    given = {name: value for name, value in options.items() if value is not None}
    with take_stdout() as stdout, ExitStack() as picture:
        draw = None
        if plot is not None:
            from ttt_fast.views.plots.plot import plotting

            draw = picture.enter_context(plotting(plot, plot_goal, given["force"]))  # a bad path is refused at once
            given["force"] &= "out" in given or "games_out" in given  # else it is for the plot

        def show(result: R) -> R:
            with picture:
                if draw:
                    draw(result)
            if isinstance(result, Best):
                for warning in result.warnings or ():
                    warn(warning)
            print(json_text(result) if json else "\n".join(view(result)), file=stdout, flush=True)
            return result

        unfinished().show = show
        return show(question(**given))


class ProgressBars:
    """A bar for each task that lasts. Quick work never imports rich."""

    def __init__(self) -> None:
        self._display: Any = None

    @contextmanager
    def __call__(self, title: str, total: int) -> Iterator[progress.Advance]:
        due = time.monotonic() + _QUIET_SECONDS
        done = 0
        bar = None

        def advance(amount: int) -> None:
            nonlocal done, bar
            done += amount
            if bar is not None:
                self._display.update(bar, completed=done)
            elif time.monotonic() > due:
                bar = self._shown().add_task(printable(title), total=total, completed=done)

        try:
            yield advance
        finally:
            if bar is not None:
                self._display.remove_task(bar)
                if not self._display.tasks:
                    self._display.stop()
                    self._display = None

    def _shown(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        if self._display is None:
            title = TextColumn("{task.description}", markup=False)
            columns = title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
            self._display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.start()
        return self._display
