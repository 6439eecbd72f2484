"""This process and its descendants: their CPU time, their memory, and ending them."""

import ctypes
import gc
import io
import os
import resource
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.programs.exit_status import describe_exit

if TYPE_CHECKING:
    import psutil  # loaded only where there are other processes, to let workers start sooner

TAIL_BYTES = 2000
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
        details = self.errors.decode(errors="replace").partition("Extension modules:")[0]
        return f"{subject} {describe_exit(self.code)}\n{details}".strip()


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that a daemon can be found."""
    _prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def descendants() -> "list[psutil.Process]":
    """The processes below this one. Listing them is slow, so the kernel is first asked for any."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    import psutil

    return psutil.Process().children(recursive=True)


def descendants_cpu_seconds() -> float:
    """The CPU time of every process that this one has started, whether it has ended or not."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    for process in descendants():
        import psutil

        with suppress(OSError, psutil.Error):
            # This is clock_getcpuclockid(3). /proc counts only in hundredths of a second.
            seconds += time.clock_gettime(~process.pid << 3 | 2)
            times = process.cpu_times()
            seconds += times.children_user + times.children_system
    return seconds


def end_descendants() -> None:
    """Kill every process below this one, and wait until they have gone."""
    while found := descendants():
        import psutil

        for process in found:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            for _ in found:
                os.waitpid(-1, os.WNOHANG)
        time.sleep(0.001)


def kill_descendants_of(pid: int) -> None:
    """Stop a process, so that it starts no more, and kill every process below it."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        process.suspend()
        for descendant in reversed(process.children(recursive=True)):
            with suppress(psutil.Error):
                descendant.kill()


def reap_orphans() -> None:
    """Wait for ended children once there are many. A few may be the user's to wait for."""
    with suppress(ChildProcessError):
        if not os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return
        import psutil

        with suppress(psutil.Error):
            children = psutil.Process().children()
            ended = [child for child in children if child.status() == psutil.STATUS_ZOMBIE]
            for child in ended if len(ended) > _MAX_ZOMBIES else ():
                os.waitpid(child.pid, os.WNOHANG)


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
    with suppress(OSError):  # a sandbox may refuse; a fork's peak starts low anyway
        Path("/proc/self/clear_refs").write_bytes(b"5")


def open_files() -> list[io.IOBase]:
    """The buffered files among the objects that the garbage collector has not frozen."""
    return [found for found in gc.get_objects() if type(found) in _FILES]


def flush(files: list[io.IOBase]) -> None:
    for file in files:
        with suppress(OSError, ValueError):
            file.flush()
