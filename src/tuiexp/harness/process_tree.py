"""A process and its descendants, as /proc shows them. Any of them may end at any moment."""

import os
from collections.abc import Iterable
from contextlib import suppress

_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")
_STATE, _PARENT, _GROUP, _FLAGS, _TIMES = 0, 1, 2, 6, slice(11, 15)
"""Fields of /proc/PID/stat, counted from the one after the name."""
_FORKED_WITHOUT_EXEC = 0x40


def proc_file(pid: int, name: str) -> bytes:
    """One of a process's files; empty if the process has gone or is another user's."""
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def proc_folder(pid: int, name: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(f"/proc/{pid}/{name}")
    return []


def all_processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def children(pid: int) -> list[int]:
    if not _LISTS_CHILDREN:  # the kernel was built without these lists
        return [other for other in all_processes() if _stat(other)[_PARENT] == b"%d" % pid]
    lists = (proc_file(pid, f"task/{thread}/children") for thread in proc_folder(pid, "task"))
    return [int(child) for listed in lists for child in listed.split()]


def with_descendants(roots: Iterable[int]) -> dict[int, int]:
    """These processes and all below them, each with its parent or else 0. Parents come first."""
    found = dict.fromkeys(roots, 0)
    waiting = list(found)
    while waiting:
        parent = waiting.pop()
        new = [child for child in children(parent) if child not in found]
        found |= dict.fromkeys(new, parent)
        waiting += new
    return found


def has_ended(pid: int) -> bool:
    """Whether it has gone, or only waits for its parent to collect its status."""
    return _stat(pid)[_STATE] in b"ZX" and len(proc_folder(pid, "task")) <= 1


def is_fork(pid: int) -> bool:
    """Whether it still runs its parent's program, and so may share the parent's memory."""
    return bool(int(_stat(pid)[_FLAGS]) & _FORKED_WITHOUT_EXEC)


def cpu_seconds(pid: int) -> float:
    """Its CPU time, with that of the children which it has waited for."""
    return sum(map(int, _stat(pid)[_TIMES])) / os.sysconf("SC_CLK_TCK")


def waited_cpu_seconds(pid: int) -> float:
    """The CPU time of the children which it has waited for."""
    return sum(map(int, _stat(pid)[_TIMES][2:])) / os.sysconf("SC_CLK_TCK")


def is_runnable(pid: int) -> bool:
    """Whether any of its threads is running or waiting for a processor."""
    return any(_stat(pid, f"task/{one}/stat")[_STATE] == b"R" for one in proc_folder(pid, "task"))


def resident_size(pid: int) -> int:
    pages = proc_file(pid, "statm").split()
    return int(pages[1]) * os.sysconf("SC_PAGE_SIZE") if pages else 0


def proportional_size(pid: int) -> int:
    """Its resident bytes, with each shared page divided among the processes that share it."""
    return _kilobytes(pid, "smaps_rollup", b"\nPss:")


def peak_size(pid: int) -> int:
    return _kilobytes(pid, "status", b"\nVmHWM:")


def _kilobytes(pid: int, name: str, heading: bytes) -> int:
    """The bytes that a line of one of its files gives in kB."""
    words = proc_file(pid, name).partition(heading)[2].split(None, 1)
    return int(words[0]) * 1024 if words else 0


def process_group(leader: int) -> list[int]:
    return [pid for pid in all_processes() if int(_stat(pid)[_GROUP]) == leader]


def _stat(pid: int, name: str = "stat") -> list[bytes]:
    return proc_file(pid, name).rpartition(b")")[2].split() or [b"X", *[b"0"] * _TIMES.stop]
