"""Chooses where tasks run: on this machine's threads, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ttt_fast.runtime.cluster import Cluster
from ttt_fast.runtime.threads import Threads

Workers = Threads | Cluster


@contextmanager
def open_workers(threads: int | None, address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Threads(threads)
        return
    with closing(Cluster(address)) as cluster:
        cluster.check_workers()
        yield cluster
