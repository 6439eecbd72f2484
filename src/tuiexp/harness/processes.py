"""This process and its descendants: their CPU time, their memory, and ending them."""

import ctypes
import gc
import io
import os
import resource
import signal
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tuiexp.harness import process_tree
from tuiexp.harness.termination import end_processes
from tuiexp.harness.tracebacks import describe_crash

TAIL_BYTES = 8000
"""How much is kept of what a process writes to standard error."""
_OUTSIDE_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


_PR_SET_CHILD_SUBREAPER = 36
_MAX_ZOMBIES = 100
_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)

C_LIBRARY = ctypes.CDLL(None)
_prctl = C_LIBRARY.prctl


@dataclass(frozen=True)
class Died:
    """A process that ended without a reply."""

    code: int
    """Its exit status, or minus the signal that ended it."""
    errors: bytes
    """The end of what it wrote to standard error."""

    @property
    def killed_from_outside(self) -> bool:
        return -self.code in _OUTSIDE_SIGNALS

    def message(self, subject: str) -> str:
        details = describe_crash(self.errors.decode(errors="replace"))
        return f"{subject} {describe_exit(self.code)}\n{details}".strip()


def describe_exit(code: int) -> str:
    """How a process ended. `code` is an exit status, or minus the signal that ended it."""
    if code >= 0:
        return f"exited with status {code}"
    cause = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){cause}"


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that a daemon can be found."""
    _prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def descendants() -> list[int]:
    """The processes below this one. Listing them is slow, so the kernel is first asked for any."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    return list(process_tree.with_descendants(process_tree.children(os.getpid())))


def descendants_cpu_seconds() -> float:
    """The CPU time of every process that this one has started, whether it has ended or not."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    for pid in descendants():
        with suppress(OSError):
            # This is clock_getcpuclockid(3). /proc counts only in hundredths of a second.
            seconds += time.clock_gettime(~pid << 3 | 2) + process_tree.waited_cpu_seconds(pid)
    return seconds


def end_descendants(*, but: Collection[int] = (), trackers: bool = True) -> None:
    """Kill the processes below this one, and wait until they have gone."""

    def children() -> list[int]:
        return [pid for pid in process_tree.children(os.getpid()) if pid not in but]

    if set(descendants()).difference(but):
        end_processes(children, trackers=trackers)
        for pid in children():
            with suppress(ChildProcessError):
                os.waitpid(pid, os.WNOHANG)


def reap_orphans() -> None:
    """Wait for ended children once there are many. A few may be the user's to wait for."""
    with suppress(ChildProcessError):
        if os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            children = process_tree.children(os.getpid())
            ended = list(filter(process_tree.has_ended, children))
            for pid in ended if len(ended) > _MAX_ZOMBIES else ():
                os.waitpid(pid, os.WNOHANG)


def thread_count() -> int:
    """This process's threads, including those that libraries started in C."""
    return len(os.listdir("/proc/self/task"))


def wait_until_idle() -> None:
    """Wait for BLAS threads, which spin for a while after starting or working, to sleep."""
    for _ in range(100):
        if thread_count() == 1:
            return
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def memory_status(*names: bytes) -> list[int]:
    """Some of this process's sizes in bytes, by the kernel's names: VmHWM is the resident peak."""
    with open("/proc/self/status", "rb", buffering=0) as file:
        status = file.read(1 << 16)
    return [
        int(status.partition(b"\n" + name + b":")[2].split(None, 1)[0]) * 1024 for name in names
    ]


def reset_peak_resident_size() -> None:
    # A sandbox may refuse. A fork's peak starts low anyway.
    with suppress(OSError), open("/proc/self/clear_refs", "wb", buffering=0) as file:
        file.write(b"5")


def open_files() -> list[io.IOBase]:
    """The buffered files among the objects that the garbage collector has not frozen."""
    return [found for found in gc.get_objects() if type(found) in _FILES]


def flush(files: Iterable[Any]) -> None:
    for file in files:
        with suppress(OSError, ValueError):
            file.flush()
