"""The cores and the memory that this process may use."""

import math
import os

from ttt_fast.errors import TooLargeError, check_range
from ttt_fast.runtime import cgroups

MAX_THREADS = 1024
_SMALL = 2**26  # bytes that any machine that runs numba can spare


def thread_count(threads: int | None = None) -> int:
    """How many threads to use: one for each core, or fewer if asked. More would only take more memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min([cores, *map(math.ceil, cgroups.cpu_quotas())])
    if threads is None:
        return cores
    check_range("threads", threads, 1, MAX_THREADS)
    return min(int(threads), cores)


def free_memory() -> int:
    """Bytes, within this process's and its container's limits."""
    import psutil

    process, limits = psutil.Process(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        limits.append(limit - process.memory_info().vms)
    limits += cgroups.spare_memory(process.memory_info().rss)
    return max(min(limits), 0)


def require_memory(needed: int, work: str, instead: str) -> None:
    if needed > _SMALL and needed > (free := free_memory()):
        raise TooLargeError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {instead}"
        )
