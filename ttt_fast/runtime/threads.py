"""Running tasks on this machine's threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from ttt_fast.runtime.machine import thread_count

Task = TypeVar("Task")


Done = TypeVar("Done")


def in_order(
    executor: Executor, window: int, work: Callable[[Task], Done], tasks: Iterable[Task]
) -> Generator[Done, None, None]:
    """Each task's result, in order, with at most `window` of them submitted and not yet taken."""
    submitted: deque[Future[Done]] = deque()
    try:
        for task in tasks:
            submitted.append(executor.submit(work, task))
            if len(submitted) >= window:
                yield submitted.popleft().result()
        while submitted:
            yield submitted.popleft().result()
    finally:
        for future in submitted:
            future.cancel()


def on_threads(threads: int, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Each task's result, in order. The tasks see the caller's context variables, such as its stopwatch."""
    if threads == 1:
        yield from map(work, tasks)
        return
    context = copy_context()
    with ThreadPoolExecutor(threads) as executor:
        yield from in_order(executor, 2 * threads, lambda task: context.copy().run(work, task), tasks)


class Threads:
    # How many batches of play may make a task: few, so that Ctrl-C is quick.
    most_batches = 1

    def __init__(self, threads: int | None) -> None:
        self.count = thread_count(threads)

    def map(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
        return on_threads(self.count, work, tasks)

    def check_shared(self, stage: Path, folder: Path) -> None:
        pass

    def for_python(self) -> "Threads":
        """The workers for tasks that call a player in Python."""
        return Threads(1)
