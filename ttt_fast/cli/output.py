"""Results go to stdout. Progress, notices and errors go to stderr."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TypeVar

from ttt_fast import progress
from ttt_fast.analysis.best import Best
from ttt_fast.analysis.results import Result, json_text

R = TypeVar("R", bound=Result)
_QUIET_SECONDS = 0.4


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def as_json(value: Any) -> str:
    import json

    return json.dumps(value)


def answer(
    question: Callable[[], R],
    view: Callable[[R], Iterable[str]],
    json: bool,
    plot: str | None = None,
    force: bool = False,
    goal: str = "win",
) -> R:
    """Asks, draws and prints. The plot's path is checked first, and what a bot prints stays out of the result."""
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        if plot is not None:
            from ttt_fast.views.plots.plot import plotting

            draw = stack.enter_context(plotting(plot, goal, force))
        result = question()
        if plot is not None:
            draw(result)
    if isinstance(result, Best):
        for warning in result.warnings or ():
            tell(f"Warning: {warning}")
    print(json_text(result) if json else "\n".join(view(result)), flush=True)
    return result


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
                bar = self._shown().add_task(title, total=total, completed=done)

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
