"""The machine's cores and memory, and running tasks on them."""

import os
from contextlib import suppress
from pathlib import Path

from ttt_fast.errors import TooLargeError, check_range

MAX_THREADS = 1024
_SMALL = 2**26  # bytes that any machine that runs numba can spare


def thread_count(threads: int | None = None) -> int:
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_range("threads", threads, 1, MAX_THREADS)
    return threads


def free_memory() -> int:
    """Bytes, within this process's and its container's limits."""
    import psutil

    process, limits = psutil.Process(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        limits.append(limit - process.memory_info().vms)
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()) - process.memory_info().rss)
    return max(min(limits), 0)


def require_memory(needed: int, work: str, instead: str) -> None:
    if needed > _SMALL and needed > (free := free_memory()):
        raise TooLargeError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {instead}"
        )
