"""The memory, processors and open files that this process may use, under any cgroup's limits."""

import math
import os
import resource
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
PROCESSORS = Path("/sys/devices/system/cpu")
_MEMORY_FILES = (
    ("memory.max", "memory.current", ("active_file", "inactive_file")),
    (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
)
"""For cgroups 2 and 1: the limit, the usage, and the parts of that which are only file cache."""
_SPARE_FILES = 64


def free_memory() -> int:
    """The bytes that this process could take, within any limit of a container or batch job."""
    import psutil

    free = int(psutil.virtual_memory().available)
    for group in _groups("memory"):
        for limit_file, usage_file, cache_names in _MEMORY_FILES:
            if limit := _numbers(group / limit_file):
                words = read_system_file(group / "memory.stat").split()
                parts = dict(zip(words[::2], words[1::2], strict=False))
                cache = sum(int(parts.get(name, 0)) for name in cache_names)
                used = max(sum(_numbers(group / usage_file)) - cache, 0)
                free = min(free, max(limit[0] - used, 0))
    return free


def usable_cores() -> int:
    """The processors that it may run on, or fewer where a quota lets it keep fewer busy."""
    cores = len(os.sched_getaffinity(0))
    for group in _groups("cpu"):
        version_1 = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        match _numbers(group / "cpu.max") or version_1:
            case [quota, period]:
                cores = min(cores, math.ceil(quota / period))
    return max(cores, 1)


def separate_cores(count: int, first: int | None = None) -> list[int]:
    """Up to `count` processors to pin trials to. Two threads of one core come last of all.

    They are taken from `first` upwards, or else from the last down, as CPU 0 serves the system.
    """
    allowed = sorted(os.sched_getaffinity(0), reverse=first is None)
    allowed.sort(key=lambda cpu: first is not None and cpu < first)
    threads: Counter[str] = Counter()
    rank = {}
    for cpu in allowed:
        core = (
            read_system_file(PROCESSORS / f"cpu{cpu}/topology/thread_siblings_list") or f"cpu{cpu}"
        )
        rank[cpu] = threads[core]
        threads[core] += 1
    return sorted(allowed, key=rank.__getitem__)[:count]


def allow_open_files(workers: int, each: int) -> int:
    """Raise the limit on open files as far as these workers need, and give how many then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    others = len(os.listdir("/proc/self/fd")) + _SPARE_FILES
    limit = min(max(soft, others + workers * each), hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return max(min(workers, (limit - others) // each), 1)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and those above it. A container sees only the top."""
    for line in read_system_file(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = CGROUPS / controller if controllers else CGROUPS
            group = Path(path.lstrip("/"))
            yield from (root / part for part in (group, *group.parents))


def _numbers(path: Path) -> list[int]:
    """A file's whole numbers. "max" and -1, which mean no limit, are left out."""
    return [int(word) for word in read_system_file(path).split() if word.isdecimal()]


def read_system_file(path: Path) -> str:
    """The text of a file under /proc or /sys; empty where the system doesn't offer it."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
