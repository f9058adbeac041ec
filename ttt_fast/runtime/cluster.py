"""Where tasks run: on threads, or on a Dask cluster."""

import secrets
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import ttt_fast
from ttt_fast.errors import InputError
from ttt_fast.runtime.threads import Done, Task, Threads, in_order

_CONNECT_SECONDS = 5


class Cluster:
    # Many, so that the scheduler's work on a task is small beside the games.
    most_batches = 32

    def __init__(self, client: Any) -> None:
        self._client, self.count = client, sum(client.nthreads().values())
        # Lambdas travel whole, so they answer even on a worker that lacks this package.
        found = client.run(lambda: __import__("ttt_fast").__version__, on_error="return")
        for worker, version in found.items():
            if version != ttt_fast.__version__:
                has = f"ttt-fast {version}" if isinstance(version, str) else "no ttt-fast"
                raise InputError(
                    f"the worker {worker} has {has}, and this is version {ttt_fast.__version__}: "
                    "install the same on all"
                )

    def map(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
        from distributed import KilledWorker

        try:
            yield from in_order(self._client.get_executor(pure=False), 4 * self.count, work, tasks)
        except (KilledWorker, CancelledError) as error:
            raise ConnectionError(f"the cluster gave up: {error or 'the scheduler is gone'}") from error

    def check_shared(self, stage: Path, folder: Path) -> None:
        token = stage / secrets.token_hex(8)
        token.touch()
        for worker, sees_it in self._client.run(token.exists).items():
            if not sees_it:
                raise InputError(
                    f"the worker {worker} does not see {folder}: --out needs a folder that all share, at the same path"
                )

    def for_python(self) -> NoReturn:
        raise InputError("a player that is asked for its moves as the games go runs here: leave out --cluster")


Workers = Threads | Cluster


@contextmanager
def open_workers(threads: int | None, address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Threads(threads)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs the extra ttt-fast[cluster]: pip install ".[cluster]" in the checkout'
        ) from None
    if not address.strip():
        raise InputError("--cluster needs the scheduler's address, such as tcp://host:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {address} has no workers: start one with `dask worker {address}`"
            ) from None
        yield Cluster(client)
