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
