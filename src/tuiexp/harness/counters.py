"""Event counters, such as page faults and instructions, read through Linux's perf_event_open.

Only events in user space are counted. That needs no privilege under the kernel's default
settings, and so means the same for every user.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from tuiexp.errors import RunError

# The constants and layouts below are those of perf_event_open(2).
_HARDWARE, _SOFTWARE = 0, 1
_EVENTS = {
    "page_faults": (_SOFTWARE, 2),
    "instructions": (_HARDWARE, 1),
    "cycles": (_HARDWARE, 0),
    "cache_misses": (_HARDWARE, 3),
    "branch_misses": (_HARDWARE, 5),
}
COUNTER_NAMES = tuple(_EVENTS)
_SYSCALLS = {"x86_64": 298, "aarch64": 241, "riscv64": 241, "ppc64le": 319, "s390x": 331}
_DISABLED, _INHERIT, _ENABLE_ON_EXEC = 1 << 0, 1 << 1, 1 << 12
_USER_SPACE_ONLY = 1 << 5 | 1 << 6
_WITH_TIMES = 1 | 2
_CLOSE_ON_EXEC = 8
_ATTRIBUTES = struct.Struct("=IIQQQQQ16x")
"""Type, size, event, sample period, sample type, read format and flags."""
_READING = struct.Struct("=QQQ")
"""The count, the nanoseconds for which it was enabled, and those for which it really counted."""
_PARANOID = "/proc/sys/kernel/perf_event_paranoid"


class Counters:
    """Open counters of this process, with all its threads and whatever they start from now on.

    A forked process must open its own. `stop` gives the events since `start`, or since opening.
    """

    def __init__(self, names: Iterable[str], *, children_of: int | None = None) -> None:
        """With `children_of`, count only the programs which that process starts from now on.

        Raises RunError if a counter can't be opened; `why_unavailable` tells beforehand.
        """
        flags, threads = _DISABLED | _ENABLE_ON_EXEC, [children_of or 0]
        if children_of is None:
            flags, threads = 0, [int(thread) for thread in os.listdir("/proc/self/task")]
        self._names: list[str] = []
        self._descriptors: list[int] = []
        for name in names:
            try:
                for thread in threads:
                    with suppress(ProcessLookupError):  # the thread has just ended
                        self._descriptors.append(_open_event(name, thread, flags))
                        self._names.append(name)
            except OSError as error:
                self.close()
                raise RunError(f"'{name}' can't be counted: {_explain(error)}") from None
        self._before = [bytes(_READING.size)] * len(self._descriptors)

    def start(self) -> None:
        self._before = self._read()

    def stop(self) -> dict[str, float]:
        """Each counter's events. It is NaN if the processor never had a register free for it."""
        after = self._read()
        counts = dict.fromkeys(self._names, 0.0)
        for name, first, last in zip(self._names, self._before, after, strict=True):
            pairs = zip(_READING.unpack(first), _READING.unpack(last), strict=True)
            counts[name] += scaled_count(*(end - start for start, end in pairs))
        return counts

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _read(self) -> list[bytes]:
        return [os.read(descriptor, _READING.size) for descriptor in self._descriptors]


def scaled_count(count: int, enabled: int, running: int) -> float:
    """The estimate for the whole time, where counters took turns in too few registers."""
    if running >= enabled:
        return float(count)
    return float(round(count * enabled / running)) if running else float("nan")


@cache
def why_unavailable(name: str) -> str:
    """Why this machine can't count these events, and what would help. Empty if it can."""
    try:
        os.close(_open_event(name, 0, _DISABLED))
    except OSError as error:
        return _explain(error)
    return ""


def available_counters(names: Iterable[str]) -> list[str]:
    """Those of the names that are counters which this machine has."""
    return [name for name in names if name in _EVENTS and not why_unavailable(name)]


def needs_quiet_machine(names: Iterable[str]) -> bool:
    """Whether any is a counter here that, like a time, is disturbed by trials running beside it."""
    return bool(available_counters({"cycles", "cache_misses"}.intersection(names)))


def _open_event(name: str, thread: int, flags: int) -> int:
    if (syscall := _SYSCALLS.get(os.uname().machine)) is None:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    kind, event = _EVENTS[name]
    flags |= _INHERIT | _USER_SPACE_ONLY
    attributes = _ATTRIBUTES.pack(kind, _ATTRIBUTES.size, event, 0, 0, _WITH_TIMES, flags)
    any_cpu = no_group = -1
    arguments = map(ctypes.c_long, (thread, any_cpu, no_group, _CLOSE_ON_EXEC))
    descriptor: int = _libc().syscall(
        ctypes.c_long(syscall), ctypes.create_string_buffer(attributes), *arguments
    )
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _explain(error: OSError) -> str:
    if error.errno in (errno.ENOENT, errno.ENODEV, errno.EOPNOTSUPP):
        return "this machine has no such hardware counter, as is usual in a virtual machine"
    if error.errno == errno.ENOSYS:
        return "this system does not offer perf_event_open"
    if error.errno not in (errno.EACCES, errno.EPERM):
        return f"perf_event_open failed ({error.strerror})"
    with suppress(OSError, ValueError), open(_PARANOID) as setting:
        if (level := int(setting.read())) > 2:
            return f"kernel.perf_event_paranoid is {level}, and counting needs 2 or less"
    return "perf_event_open is not permitted here; a container needs the capability PERFMON"
