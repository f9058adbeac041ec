"""Chooses where tasks run: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager

from ttt_fast.runtime.cluster import Cluster
from ttt_fast.runtime.threads import Done, Task, Threads

Workers = Threads | Cluster


@contextmanager
def open_workers(threads: int | None, address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Threads(threads)
        return
    with closing(Cluster(address)) as cluster:
        cluster.check_workers()
        yield cluster


def map_on(workers: Workers, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Each task's result, in order."""
    return workers.each((work, task) for task in tasks)
