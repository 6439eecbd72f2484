"""The small process that starts and times commands. It is run as a script, without site.

A child's peak memory starts at its parent's, so this imports as little as it can and keeps
output in files, not in memory. It adopts orphans, so nothing a command starts can slip away,
and it ends them all when its standard input closes.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would bring `enum` and more
import ctypes
import fcntl
import marshal
import os
import select
import sys
import time

KEPT_BYTES = 16 << 20
"""Of long output, the first this many bytes and the last this many are kept."""
_SUBREAPER = 36
_DEFAULT_SIGNALS = (_signal.SIGPIPE, _signal.SIGXFSZ, _signal.SIGHUP, _signal.SIGINT)


class Capture:
    """A pipe whose data goes to a file: a head, then a ring."""

    def __init__(self, file: int) -> None:
        self.file, self.total = file, 0
        self.source, self.sink = os.pipe()
        os.set_blocking(self.source, False)
        try:  # noqa: SIM105 - contextlib is too heavy
            fcntl.fcntl(self.sink, fcntl.F_SETPIPE_SZ, 1 << 20)
        except OSError:
            pass

    def drain(self) -> bool:
        place = self.total if self.total < KEPT_BYTES else KEPT_BYTES + self.total % KEPT_BYTES
        room = KEPT_BYTES - place % KEPT_BYTES
        try:
            self.total += os.splice(self.source, self.file, room, offset_dst=place)
        except BlockingIOError:
            return False
        return True


class SpawnServer:
    def __init__(self, output: int, errors: int) -> None:
        self.captures = Capture(output), Capture(errors)
        self.null = os.open(os.devnull, os.O_RDWR)
        self.inherited = dict(os.environb)
        self.spared: set[int] = set()
        self.woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        self.poll = select.poll()
        self.poll.register(0, 0)  # only its closing is of interest
        for descriptor in (self.woken, *(capture.source for capture in self.captures)):
            self.poll.register(descriptor, select.POLLIN)

    def run(
        self,
        path: str,
        arguments: list[str],
        variables: dict[bytes, bytes],
        stdin: str,
        capture: bool,
        timeout: float,
        measured: bool,
    ) -> tuple[str, int, bool, float, float, int, int, int]:
        """(error, exit code, timed out, wall and CPU seconds, peak bytes, bytes of each stream)."""
        output, errors = self.captures
        output.total = errors.total = 0
        environment = self.inherited | variables if variables else self.inherited
        source = self.null
        try:
            source = os.open(stdin, os.O_RDONLY) if stdin else self.null
            streams = source, output.sink if capture else self.null, errors.sink
            actions = [(os.POSIX_SPAWN_DUP2, stream, place) for place, stream in enumerate(streams)]
            start = time.monotonic_ns()
            child = os.posix_spawn(
                path,
                arguments,
                environment,
                file_actions=actions,
                setpgroup=0,
                setsigdef=_DEFAULT_SIGNALS,
            )
        except (OSError, ValueError) as error:
            return str(error), 0, False, 0.0, 0.0, 0, 0, 0
        finally:
            if source != self.null:
                os.close(source)
        code, late, end, cpu, memory = self.wait(child, start + timeout * 1e9 if timeout else 0)
        if measured:
            cpu += self.sweep() * late
        else:
            self.spared = set(children())  # such as a server that the set-up started
        for _ in range(64):  # a spared process may write for ever
            if not (output.drain() | errors.drain()):
                break
        return "", code, late, (end - start) / 1e9, cpu, memory, output.total, errors.total

    def wait(self, child: int, deadline: float) -> tuple[int, bool, int, float, int]:
        late = False
        while True:
            left = max(deadline - time.monotonic_ns(), 0) / 1e6 if deadline else None
            ready = dict(self.poll.poll(left and min(left, 1e9)))
            now = time.monotonic_ns()
            ended, status, usage = os.wait4(child, os.WNOHANG)
            if self.woken in ready:
                os.read(self.woken, 4096)
            if not ended and (0 in ready or (deadline and now >= deadline)):
                late = True
                os.kill(child, _signal.SIGKILL)
                ended, status, usage = os.wait4(child, 0)
            if ended:
                cpu = round(usage.ru_utime + usage.ru_stime, 6)
                # It may have ended just after the clock was read, with the wake-up still to come.
                end = now if late or self.woken in ready else time.monotonic_ns()
                return os.waitstatus_to_exitcode(status), late, end, cpu, usage.ru_maxrss * 1024
            for capture in self.captures:
                if capture.source in ready:
                    capture.drain()

    def sweep(self) -> float:
        """Kill all that is left running, and give its CPU seconds. Their orphans come here too."""
        seconds = 0.0
        while left := set(children()) - self.spared:
            for child in left:
                os.kill(child, _signal.SIGKILL)
            for child in left:
                usage = os.wait4(child, 0)[2]
                seconds += usage.ru_utime + usage.ru_stime
        return seconds


def children() -> list[int]:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return []
    found, me = [], os.getpid()
    for name in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == me:
                    found.append(int(name))
        except (OSError, IndexError):
            continue
    return found


def main() -> None:
    ctypes.CDLL(None).prctl(_SUBREAPER, 1, 0, 0, 0)
    files = [int(word) for word in sys.argv[1:]]
    for file in files:
        os.set_inheritable(file, False)
    launcher = SpawnServer(*files)
    # A batch system signals every process. This one outlives the rest, to clear up after them.
    for number in (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT):
        _signal.signal(number, lambda *_: None)
    try:
        while size := int.from_bytes(sys.stdin.buffer.read(4)):
            os.write(1, marshal.dumps(launcher.run(*marshal.loads(sys.stdin.buffer.read(size)))))
    except BrokenPipeError:
        pass
    finally:
        launcher.spared = set()
        launcher.sweep()


if __name__ == "__main__":
    main()
