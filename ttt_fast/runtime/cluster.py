"""Where tasks run: on this machine's threads, or on a Dask cluster.

Dask's own calls can wait for ever on a scheduler or a worker that has gone. So each runs on a background thread,
while this thread watches that the cluster is still there.
"""

import os
import pickle
import secrets
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from ttt_fast.errors import InputError, note_unused, notices
from ttt_fast.runtime import cluster_task
from ttt_fast.runtime.threads import Done, Task, Threads, in_background, in_order

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 15  # with a silent scheduler, or with no workers
_TASKS_A_THREAD = 4
_RESUME = "Once the cluster is back, give the same command again. With --resume, an --out folder keeps its whole parts."


def _another_build(worker: str, found: object) -> InputError:
    has = f"ttt-fast {found}" if isinstance(found, str) else "no ttt-fast, or an earlier one"
    return InputError(f"{worker} has {has}, and this is {cluster_task.build()}: install the same on all. {_RESUME}")


class Cluster:
    most_batches = 32  # in a task: many, so that the scheduler's work on a task is small beside the games

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs the extra ttt-fast[cluster]: pip install ".[cluster]" in the checkout'
            ) from None
        if not address.strip():
            raise InputError("--cluster needs the scheduler's address, such as tcp://host:8786")
        connecting = in_background(partial(Client, address, timeout=CONNECT_SECONDS, set_as_default=False))
        try:
            self._client = connecting.result(PATIENCE_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {str(error) or 'no answer'}") from None
        self._address, self.count = address, 1  # of the workers' threads
        self._said = set[str]()  # the workers' notices
        self._looked = self._saw_workers = time.monotonic()

    def close(self) -> None:
        wait([in_background(partial(self._client.close, timeout=2))], 3)

    def check_workers(self) -> None:
        try:
            self._ask(partial(self._client.wait_for_workers, 1, timeout=CONNECT_SECONDS))
        except TimeoutError:
            raise InputError(
                f"the scheduler at {self._address} has no workers: start one with `dask worker {self._address}`"
            ) from None
        self._look()
        for worker, found in self._ask(
            partial(self._client.run, eval, cluster_task.BUILD, {}, on_error="return")
        ).items():
            if found != cluster_task.build() and not isinstance(
                found, OSError
            ):  # an OSError is a worker that has just gone
                raise _another_build(f"the worker {worker}", found)

    def check_shared(self, stage: Path, folder: Path) -> None:
        token = stage / secrets.token_hex(8)
        token.touch()
        answers = self._ask(partial(self._client.run, os.path.exists, str(token), on_error="return"))
        for worker, sees_it in answers.items():
            if not sees_it:
                raise InputError(
                    f"the worker {worker} does not see {folder}: --out needs a folder that all share, at the same path"
                )

    def each(self, calls: Iterable[tuple[Callable[[Task], Done], Task]]) -> Generator[Done, None, None]:
        """work(task) for each pair of those, in order. Results wait on the workers until their turn.

        Calls that follow each other with the same work send it only once.
        """
        submit = partial(self._client.submit, pure=False)

        def with_work_sent() -> Iterator[dict[str, Any]]:
            for work, its_calls in groupby(calls, lambda call: call[0]):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    sent = submit(
                        list, cluster_task.pickled(work)
                    )  # as a task, the scheduler keeps it if workers are lost
                yield from (
                    {"wanted": cluster_task.build(), "work": sent, "task": pickle.dumps(task)} for _, task in its_calls
                )

        futures = in_order(
            partial(submit, eval, cluster_task.RUN_TASK), lambda: _TASKS_A_THREAD * self.count, with_work_sent()
        )
        with self._blaming_the_cluster(), closing(futures):
            for future in futures:
                done, said = self._ask(future.result)
                for notice in sorted(said - self._said):
                    notices.warning("%s", notice)
                self._said |= said
                yield done

    def _ask(self, call: Callable[[], Any]) -> Any:
        answer = in_background(call)
        while True:
            is_done = wait([answer], 1).done
            has_failed = is_done and isinstance(answer.exception(), CancelledError | OSError)
            if has_failed or time.monotonic() > self._looked + 1:
                self._look()
            if is_done:
                return answer.result()

    def _look(self) -> None:
        """Counts the workers' threads. Raises ConnectionError if the scheduler, or every worker, has gone."""
        try:
            threads = sum(in_background(self._client.nthreads).result(PATIENCE_SECONDS).values())
        except Exception:
            raise ConnectionError(
                f"the scheduler at {self._address} has stopped, or does not answer. {_RESUME}"
            ) from None
        self._looked = time.monotonic()
        if threads:
            self.count, self._saw_workers = threads, self._looked
        elif self._looked > self._saw_workers + PATIENCE_SECONDS:
            raise ConnectionError(f"every worker has gone, and none came back in {PATIENCE_SECONDS} seconds. {_RESUME}")

    @contextmanager
    def _blaming_the_cluster(self) -> Iterator[None]:
        """Turns Dask's errors into ones that give the cause."""
        from distributed import KilledWorker

        try:
            yield
        except ImportError as error:
            self.check_workers()  # it can name the worker, unless that has left again
            raise _another_build("a worker that joined during the run", error) from None
        except KilledWorker:
            raise ConnectionError(f"several workers died on one task: they may be short of memory. {_RESUME}") from None
        except CancelledError:
            raise ConnectionError(
                f"the scheduler at {self._address} was restarted, and lost the run. {_RESUME}"
            ) from None
        except ConnectionError:
            raise
        except Exception:
            self._look()  # if the scheduler has gone, that is the cause
            raise


Workers = Threads | Cluster


@contextmanager
def open_workers(threads: int | None, address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Threads(threads)
        return
    note_unused("the cluster's workers have their own threads", threads=threads)
    with closing(Cluster(address)) as cluster:
        cluster.check_workers()
        yield cluster


def map_on(workers: Workers, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Each task's result, in order."""
    return workers.each((work, task) for task in tasks)
