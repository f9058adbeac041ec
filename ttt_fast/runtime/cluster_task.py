"""The part of a task that runs on a cluster's worker.

Dask carries only bytes and the expressions below. So the scheduler needs no ttt-fast, and a worker on any Python can
check its build before it unpickles anything of ours.
"""

import logging
import pickle
import threading
from collections.abc import Callable
from typing import Any

from ttt_fast.errors import notices
from ttt_fast.runtime.build import VERSION, source_hash
from ttt_fast.runtime.interrupts import one_question

BUILD = "__import__('ttt_fast.runtime.cluster_task', fromlist=['*']).build()"
RUN_TASK = "__import__('ttt_fast.runtime.cluster_task', fromlist=['*']).run_task(wanted, work, task)"


def build() -> str:
    return f"{VERSION} (source {source_hash('**/*.py')})"


def pickled(work: Callable[..., Any]) -> list[bytes]:
    """The pickle, and then each large array by itself, so that every task can use the arrays without copying them."""
    arrays: list[pickle.PickleBuffer] = []
    return [pickle.dumps(work, 5, buffer_callback=arrays.append), *map(bytes, arrays)]


def run_task(wanted: str, work: list[bytes], task: bytes) -> tuple[Any, set[str]]:
    """Gives the result, and the notices for the user.

    Every task checks the build, since a worker can join at any time, and another build may play other games.
    """
    if build() != wanted:
        raise ImportError(f"ttt-fast {build()}")
    said, thread = set[str](), threading.get_ident()

    def note(notice: logging.LogRecord) -> bool:
        if notice.thread == thread:
            said.add(notice.getMessage())
        return True

    with one_question() as tidy_ups:
        notices.addFilter(note)
        tidy_ups.callback(notices.removeFilter, note)
        return pickle.loads(work[0], buffers=work[1:])(pickle.loads(task)), said
