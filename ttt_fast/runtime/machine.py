"""The cores and the memory that this process may use, within the limits of any control group that it runs in."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from ttt_fast.errors import TooLargeError, check_range

MAX_THREADS = 1024
MEMBERSHIP, MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_SMALL = 2**26  # bytes that any machine that runs numba can spare


def thread_count(threads: int | None = None) -> int:
    """How many threads to use: one for each core, or fewer if asked. More would only take more memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min([cores, *map(math.ceil, cpu_quotas())])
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
    limits += spare_memory(process.memory_info().rss)
    return max(min(limits), 0)


def require_memory(needed: int, work: str, instead: str) -> None:
    if needed > _SMALL and needed > (free := free_memory()):
        raise TooLargeError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {instead}"
        )


def _groups(controller: str) -> Iterator[Path]:
    """The folder of this process's group and of each group above it, since a limit on any of them binds."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2 names no controllers
                own = Path(group.lstrip("/"))
                yield from (MOUNT / controllers / each for each in (own, *own.parents))


def _words(group: Path, *names: str) -> list[str]:
    """The words in whichever of those files exist."""
    words = []
    for name in names:
        with suppress(OSError):
            words += (group / name).read_text().split()
    return words


def cpu_quotas() -> Iterator[float]:
    """Each quota, in cores."""
    for group in _groups("cpu"):
        match _words(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period] if quota.isdigit():
                yield int(quota) / int(period)


def spare_memory(own_use: int) -> Iterator[int]:
    """The bytes left under each limit. The file cache does not count as used, since the kernel gives it back."""
    for group in _groups("memory"):
        match _words(group, "memory.max", "memory.limit_in_bytes"):
            case [limit] if limit.isdigit():
                stats = dict(pairwise(_words(group, "memory.stat")))
                yield int(limit) - max(int(stats.get("anon") or stats.get("total_rss") or 0), own_use)
