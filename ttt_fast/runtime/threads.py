"""Runs tasks on this machine's threads, and stops those that are no longer wanted."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from pathlib import Path
from threading import Event, Thread, current_thread
from threading import enumerate as all_threads
from typing import Protocol, TypeVar

from ttt_fast.runtime.context import changed, current
from ttt_fast.runtime.machine import thread_count

_OURS = "ttt-fast"  # begins the name of each of our threads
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
    with ThreadPoolExecutor(threads, _OURS) as executor:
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


class StoppedError(Exception):
    """The work is no longer wanted."""


def stopping_when(is_time: Callable[[], bool]) -> AbstractContextManager[None]:
    """Once `is_time()` holds, `check_stop` and `stoppable` raise StoppedError in this context and its copies."""
    return changed(reasons_to_stop=(*current().reasons_to_stop, is_time))


def check_stop() -> None:
    if any(is_time() for is_time in current().reasons_to_stop):
        raise StoppedError


def in_background(call: Callable[[], Done]) -> Future[Done]:
    """On a daemon thread, so that a call which never ends cannot keep the process alive."""
    future = Future[Done]()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, name=_OURS, daemon=True).start()
    return future


@contextmanager
def meanwhile(call: Callable[[], object], every: float) -> Iterator[None]:
    """Calls that on another thread, every so many seconds, until the block ends."""
    ended = Event()

    def repeat() -> None:
        while not ended.wait(every):
            call()

    in_background(repeat)
    try:
        yield
    finally:
        ended.set()


def is_only_thread() -> bool:
    """Whether the caller has no other, apart from those that run our own work."""
    return all(each is current_thread() or each.name.startswith(_OURS) for each in all_threads())
