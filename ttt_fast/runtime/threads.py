"""Running tasks on this machine's threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from threading import Event
from typing import Protocol, TypeVar

from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.stopping import stopping_when

Task = TypeVar("Task")


Done = TypeVar("Done")


class Pending(Protocol):
    def cancel(self) -> object: ...


Submitted = TypeVar("Submitted", bound=Pending)


def in_order(
    submit: Callable[[Task], Submitted], window: Callable[[], int], tasks: Iterable[Task]
) -> Generator[Submitted, None, None]:
    """Submits the tasks, and gives their futures in order. At most `window()` are submitted and not yet given.

    Closing the generator cancels those.
    """
    submitted: deque[Submitted] = deque()
    try:
        for task in tasks:
            submitted.append(submit(task))
            while len(submitted) >= window():
                yield submitted.popleft()
        while submitted:
            yield submitted.popleft()
    finally:
        for future in submitted:
            future.cancel()


def on_threads(threads: int, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Each task's result, in order. The tasks see the caller's context variables, such as its stopwatch."""
    if threads == 1:
        yield from map(work, tasks)
        return
    ended = Event()
    with stopping_when(ended.is_set):
        context = copy_context()
    with ThreadPoolExecutor(threads) as executor:
        futures = in_order(lambda task: executor.submit(context.copy().run, work, task), lambda: 2 * threads, tasks)
        try:
            yield from (future.result() for future in futures)
        finally:
            futures.close()
            ended.set()


class Threads:
    # How many batches of play may make a task: few, so that Ctrl-C is quick.
    most_batches = 1

    def __init__(self, threads: int | None) -> None:
        self.count = thread_count(threads)

    def each(self, calls: Iterable[tuple[Callable[[Task], Done], Task]]) -> Generator[Done, None, None]:
        """work(task) for each pair of those, in order."""
        return on_threads(self.count, lambda call: call[0](call[1]), calls)

    def check_shared(self, stage: Path, folder: Path) -> None:
        pass

    def for_python(self) -> "Threads":
        """The workers for tasks that call a player in Python."""
        return Threads(1)
