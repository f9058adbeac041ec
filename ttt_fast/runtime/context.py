"""What work knows of the question that it is part of. Our threads inherit it from the one that starts them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple


class Context(NamedTuple):
    show_progress: Any = None  # progress.py
    stopwatches: tuple[Any, ...] = ()  # stopwatch.py
    reasons_to_stop: tuple[Callable[[], bool], ...] = ()  # threads.py
    at_the_end: ExitStack | None = None  # interrupts.py
    unfinished: Any = None  # likewise


_context = ContextVar("ttt_fast", default=Context())  # noqa: B039
current = _context.get


@contextmanager
def changed(**fields: Any) -> Iterator[None]:
    """Only those fields are put back, since a generator may leave this block after its caller has entered another."""
    before = {name: getattr(current(), name) for name in fields}
    _context.set(current()._replace(**fields))
    try:
        yield
    finally:
        _context.set(current()._replace(**before))
