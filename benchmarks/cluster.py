"""Two Dask worker processes on this machine, beside two threads."""

import shutil
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Row, faster, rates_in_turn
from playing import speed


def rows() -> Iterator[Row]:
    from distributed import LocalCluster

    def run(games: int, **options: Any) -> float:
        shutil.rmtree("parts", ignore_errors=True)
        return speed("intermediate", games, **options)

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        for what, work in (("counting", partial(run, 2_000_000_000)), ("writing", partial(run, 1 << 25, out="parts"))):
            workers, threads = rates_in_turn(
                3, partial(work, threads=None, cluster=cluster.scheduler_address), partial(work, threads=2)
            )
            yield faster(f"two workers, {what}", workers, "two threads", threads)
