"""The limits that Linux control groups set, as Docker, systemd and Slurm use them. Both versions are read."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

MEMBERSHIP, MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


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
