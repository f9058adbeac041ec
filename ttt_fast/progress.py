"""How long work reports its progress without printing."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int], AbstractContextManager[Advance]]


@contextmanager
def _unwatched(title: str, total: int) -> Iterator[Advance]:
    yield lambda done: None


watcher: ContextVar[Watcher] = ContextVar("watcher", default=_unwatched)


def task(title: str, total: int) -> AbstractContextManager[Advance]:
    """Gives a function to call with each amount done."""
    return watcher.get()(title, total)


@contextmanager
def hidden() -> Iterator[None]:
    """Tasks that begin inside are not shown."""
    token = watcher.set(_unwatched)
    try:
        yield
    finally:
        watcher.reset(token)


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
