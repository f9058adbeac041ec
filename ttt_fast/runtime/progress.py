"""How long work reports its progress without printing."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ttt_fast.runtime.context import changed, current

Advance = Callable[[int], None]
Watcher = Callable[[str, int], AbstractContextManager[Advance]]


def task(title: str, total: int) -> AbstractContextManager[Advance]:
    """Gives a function to call with each amount done."""
    show: Watcher | None = current().show_progress
    return show(title, total) if show else nullcontext(lambda done: None)


def hidden() -> AbstractContextManager[None]:
    """Tasks that begin inside are not shown."""
    return changed(show_progress=None)


@contextmanager
def timed_task(title: str, seconds: float) -> Iterator[Callable[[float], None]]:
    """For work that lasts a set time. Gives a function to call with the seconds spent so far."""
    shown = 0

    def show(spent: float) -> None:
        nonlocal shown
        percent = int(min(100 * spent / seconds, 100))
        advance(percent - shown)
        shown = percent

    with task(title, 100) as advance:
        yield show
