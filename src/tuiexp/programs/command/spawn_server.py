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

PIECE_BYTES = 16 << 20
"""Output is stored in pieces of this size."""
AT_LIMIT = "limit"
"""The reply that asks the client to end the command, and then to say so."""
_SUBREAPER = 36
_IDLE_SECONDS, _BUSY_SECONDS = 0.1, 1.0
"""How long the processes that a command leaves may take to end, if asleep and if running."""
_EXIT_CPU_SECONDS, _EXIT_CPU_RATIO = 0.01, 2
"""They did the real work if they then used over this much CPU, and this many times the rest."""
_ARRIVAL_STEP = 1.001
"""Output counts as having arrived together until the elapsed time has grown by this factor."""
_DEFAULT_SIGNALS = (_signal.SIGPIPE, _signal.SIGXFSZ, _signal.SIGHUP, _signal.SIGINT)
_AWAITED_SIGNALS = (_signal.SIGCHLD, _signal.SIGCONT, _signal.SIGUSR1)
_SET_GROUP, _SET_DEFAULT_SIGNALS, _SET_SIGNAL_MASK = 2, 4, 8
_STRUCTURE_BYTES = 1024
"""More than any of the C library's structures that are used here."""
_SIGNAL_RECORD_BYTES, _NUMBER_AT = 128, 0 if sys.byteorder == "little" else 3
_libc = ctypes.CDLL(None)


def place_in_file(position: int, room: int) -> int:
    """Where a byte of output is kept. After `room` bytes, a ring of one piece follows."""
    return position if position < room else room + position % PIECE_BYTES


def read_message(pipe: int) -> object:
    """The next message, which follows its length; None if the pipe has been closed."""
    # Each side waits for the other's answer, so the pipe never holds a second message.
    data = os.read(pipe, 1 << 16)
    while data and len(data) < 4 + int.from_bytes(data[:4]):
        data = (more := os.read(pipe, 1 << 16)) and data + more
    return marshal.loads(data[4:]) if data else None


def write_message(pipe: int, message: object) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    data = len(data).to_bytes(4) + data
    while data:
        data = data[os.write(pipe, data) :]


class Capture:
    """A pipe whose first piece of data goes to one file, and the rest to another."""

    def __init__(self, first: int, rest: int, room: int) -> None:
        self.first, self.rest, self.room, self.total = first, rest, room, 0
        self.kept, self.error = True, ""
        """Whether the data is stored and not only counted, and why storing it failed."""
        self.null = os.open(os.devnull, os.O_WRONLY)
        self.source, self.sink = self.open()
        for file in (first, rest):
            os.set_inheritable(file, False)
        os.set_blocking(self.source, False)

    def open(self) -> tuple[int, int]:
        source, sink = os.pipe()
        try:  # noqa: SIM105 - contextlib is too heavy
            fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, 1 << 20)
        except OSError:
            pass
        return source, sink

    def drain(self) -> bool:
        """Empty the pipe. False if it was empty already."""
        file = (self.first if self.total < PIECE_BYTES else self.rest) if self.kept else self.null
        place = place_in_file(self.total, self.room)
        try:
            self.total += self.move(file, PIECE_BYTES - place % PIECE_BYTES, place)
        except BlockingIOError:
            return False
        except OSError as error:  # the disk is full
            self.kept, self.error = False, str(error.strerror)
        return True

    def move(self, file: int, count: int, place: int) -> int:
        return os.splice(self.source, file, count, offset_dst=place if self.kept else None)


class LineCapture(Capture):
    """A terminal in place of the pipe, since programs write each line to a terminal at once."""

    def open(self) -> tuple[int, int]:
        import termios

        source, sink = os.openpty()
        modes = termios.tcgetattr(sink)
        modes[1] &= ~termios.OPOST  # or each newline would gain a carriage return
        termios.tcsetattr(sink, termios.TCSANOW, modes)
        return source, sink

    def move(self, file: int, count: int, place: int) -> int:
        return os.pwrite(file, os.read(self.source, min(count, 1 << 16)), place)


class Arrivals:
    """A file that says when output arrived: nanoseconds, then the bytes so far of each stream."""

    def __init__(self, file: int) -> None:
        self.file, self.start, self.count, self.until = file, 0, 0, -1.0
        os.set_inheritable(file, False)

    def restart(self, start: int) -> None:
        os.ftruncate(self.file, 0)
        self.start, self.count, self.until = start, 0, -1.0

    def note(self, totals: list[int]) -> None:
        elapsed = time.monotonic_ns() - self.start
        if elapsed > self.until:
            self.count, self.until = self.count + 1, elapsed * _ARRIVAL_STEP
        record = b"".join(number.to_bytes(8, sys.byteorder) for number in (elapsed, *totals))
        os.pwrite(self.file, record, (self.count - 1) * len(record))


def signal_set(*numbers: int) -> object:
    signals = ctypes.create_string_buffer(_STRUCTURE_BYTES)
    for number in numbers:
        _libc.sigaddset(signals, number)
    return signals


def c_strings(strings: list[bytes]) -> object:
    if b"\0" in b"".join(strings):
        raise ValueError("embedded null byte")
    return (ctypes.c_char_p * (len(strings) + 1))(*strings)


class Spawner:
    """Starts commands, each in a process group of its own.

    `os.posix_spawn` converts the whole environment in each call, which would count as the
    command's time.
    """

    def __init__(self, streams: tuple[int, int, int]) -> None:
        """`streams` become each command's standard input, output and error."""
        self.actions = ctypes.create_string_buffer(_STRUCTURE_BYTES)
        _libc.posix_spawn_file_actions_init(self.actions)
        for number, stream in enumerate(streams):
            _libc.posix_spawn_file_actions_adddup2(self.actions, stream, number)
        self.attributes = attributes = ctypes.create_string_buffer(_STRUCTURE_BYTES)
        _libc.posix_spawnattr_init(attributes)
        _libc.posix_spawnattr_setsigdefault(attributes, signal_set(*_DEFAULT_SIGNALS))
        _libc.posix_spawnattr_setsigmask(attributes, signal_set())
        flags = _SET_GROUP | _SET_DEFAULT_SIGNALS | _SET_SIGNAL_MASK
        _libc.posix_spawnattr_setflags(attributes, flags)
        self.child = (ctypes.c_int * 1)()
        self.command: object = None
        self.call: tuple[object, ...] = ()
        self.variables: object = None
        self.environment: object = None

    def start(
        self, path: str, arguments: list[str], variables: dict[bytes, bytes]
    ) -> tuple[int, int]:
        """The command's process, and the time at which it was started."""
        if (path, arguments, variables) != self.command:
            if variables != self.variables:
                settings = [b"=".join(one) for one in (os.environb | variables).items()]
                self.environment, self.variables = c_strings(settings), variables
            words = c_strings(list(map(os.fsencode, arguments)))
            self.call = os.fsencode(path), self.actions, self.attributes, words, self.environment
            self.command = path, arguments, variables
        start = time.monotonic_ns()
        if error := _libc.posix_spawn(self.child, *self.call):
            raise OSError(error, os.strerror(error), path)
        return self.child[0], start


class SpawnServer:
    """Runs one command at a time, and accounts for every process that it starts."""

    def __init__(self, output: list[int], errors: list[int], arrivals: int = 0) -> None:
        """Given a file for `arrivals`, it follows the output line by line, as a trace needs."""
        self.captures = (LineCapture if arrivals else Capture)(*output), Capture(*errors)
        self.arrivals = Arrivals(arrivals) if arrivals else None
        self.null = os.open(os.devnull, os.O_RDWR)
        self.input = os.dup(self.null)
        self.spawner = Spawner((self.input, self.captures[0].sink, self.captures[1].sink))
        self.spared: set[int] = set()
        """Processes that an unmeasured command left, such as a server that the set-up started."""
        self.user, self.system, self.memory, self.suspended = 0, 0, 0, False
        """The times are in microseconds."""
        self.cancelled = False
        """Whether the client has asked, with SIGUSR1, to end the command as if it had timed out."""
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # if ignored, children leave no status
        _signal.pthread_sigmask(_signal.SIG_BLOCK, _AWAITED_SIGNALS)
        self.woken = _libc.signalfd(-1, signal_set(*_AWAITED_SIGNALS), os.O_CLOEXEC)
        self.woken_at = 0
        self.poll = select.poll()
        for descriptor in (0, self.woken, *(capture.source for capture in self.captures)):
            self.poll.register(descriptor, select.POLLIN)

    def run_series(self, requests: list[tuple], until: int) -> tuple[object, ...]:  # type: ignore[type-arg]
        """Run commands until one ends in any unusual way, or the clock passes `until`.

        Gives an error or an empty text, the fields of each CommandResult, and who is spared.
        """
        results = []
        self.drain_until_woken(0)  # the signals so far were not about these commands
        for request in requests:
            try:
                results.append(result := self.run(*request))
            except (OSError, ValueError) as error:
                return "" if results else str(error), results, list(self.spared)
            if any(result[:4]) or time.monotonic_ns() > until:
                break
        return self.captures[0].error or self.captures[1].error, results, list(self.spared)

    def run(
        self,
        path: str,
        arguments: list[str],
        variables: dict[bytes, bytes],
        stdin: str,
        capture: bool,
        timeout: float,
        measured: bool,
    ) -> tuple[float, ...]:
        """The fields of a CommandResult. Raises OSError or ValueError if it can't be started."""
        output, errors = self.captures
        output.total = errors.total = 0
        # It writes to a pipe in any case, since many programs skip work for /dev/null.
        output.kept = capture
        if self.spared:
            self.reap()
        self.user, self.system, self.memory, self.suspended = 0, 0, 0, False
        self.cancelled = False
        if stdin:
            os.dup2(source := os.open(stdin, os.O_RDONLY), self.input, inheritable=False)
            os.close(source)
        try:
            child, start = self.spawner.start(path, arguments, variables)
        finally:
            if stdin:
                os.dup2(self.null, self.input, inheritable=False)
        if self.arrivals:
            self.arrivals.restart(start)
        deadline = start + timeout * 1e9 if timeout else float("inf")
        code, end = self.wait(child, deadline)
        if self.cancelled:
            deadline = end
        left_running = False
        if not measured:
            self.spared = self.children()
        elif self.children() - self.spared:
            if end < deadline:
                left_running = not self.wait_for_helpers()
                end = end if left_running else time.monotonic_ns()
            self.kill_the_rest()
        for _ in range(64):  # a spared process may write for ever
            if not (self.poll.poll(0) and output.drain() | errors.drain()):
                break
        self.note_arrival()
        ending = code, end >= deadline, left_running, self.suspended
        cpu = (self.user + self.system) / 1e6, self.user / 1e6, self.system / 1e6
        return *ending, (end - start) / 1e9, *cpu, self.memory, output.total, errors.total

    def wait(self, child: int, deadline: float) -> tuple[int, int]:
        """The child's exit code, and the time at which it ended or reached a limit."""
        while True:
            ready = self.drain_until_woken(max(deadline - time.monotonic_ns(), 0) / 1e6)
            now = self.woken_at
            if self.woken in ready and (code := self.collect(child, os.WNOHANG)) is not None:
                return code, now
            if 0 in ready:
                raise SystemExit  # the client has gone
            if now >= deadline or self.cancelled:
                self.wait_for_client()
                os.kill(child, _signal.SIGKILL)
                return self.collect(child, 0) or 0, now

    def wait_for_client(self) -> None:
        """Have the client end the command, and meanwhile keep what that still prints."""
        try:
            write_message(1, AT_LIMIT)
        except BrokenPipeError:
            return
        while 0 not in self.drain_until_woken(1000):
            pass
        read_message(0)

    def drain_until_woken(self, milliseconds: float) -> dict[int, int]:
        """Wait for a signal, output or the client's end, and give the descriptors that had any."""
        ready = dict(self.poll.poll(min(milliseconds, 1e9)))
        self.woken_at = time.monotonic_ns()
        if self.woken in ready:
            numbers = os.read(self.woken, 3 * _SIGNAL_RECORD_BYTES)[
                _NUMBER_AT::_SIGNAL_RECORD_BYTES
            ]
            self.suspended |= _signal.SIGCONT in numbers
            self.cancelled |= _signal.SIGUSR1 in numbers
            return ready
        for capture in self.captures:
            if capture.source in ready:
                capture.drain()
                self.note_arrival()
        return ready

    def note_arrival(self) -> None:
        if self.arrivals:
            self.arrivals.note([capture.total for capture in self.captures])

    def wait_for_helpers(self) -> bool:
        """Whether all that the command left merely exits with it, as a pool's helpers do."""
        start, left = time.monotonic(), self.children() - self.spared
        before = (self.user + self.system) / 1e6 + sum(map(cpu_seconds, left))
        while left := self.children() - self.spared:
            waited = time.monotonic() - start
            if waited > _BUSY_SECONDS or (waited > _IDLE_SECONDS and not any(map(is_busy, left))):
                return False
            self.drain_until_woken(20)
        after = (self.user + self.system) / 1e6
        return after - before <= max(_EXIT_CPU_SECONDS, _EXIT_CPU_RATIO * before)

    def kill_the_rest(self) -> None:
        """Kill every child that is not spared. Their own children are then adopted, and follow."""
        while left := self.children() - self.spared:
            for child in left:
                os.kill(child, _signal.SIGKILL)
            for child in left:
                self.collect(child, 0)

    def collect(self, child: int, options: int) -> int | None:
        """The exit code of a child that has ended. What it used is added to the command's."""
        ended, status, usage = os.wait4(child, options)
        if not ended:
            return None
        if ended in self.spared:
            self.spared.remove(ended)
        else:
            self.user += int(usage.ru_utime * 1e6 + 0.5)
            self.system += int(usage.ru_stime * 1e6 + 0.5)
            self.memory = max(self.memory, usage.ru_maxrss * 1024)
        return os.waitstatus_to_exitcode(status)

    def reap(self) -> bool:
        """Collect the children that have ended. False if no others are left."""
        try:
            while self.collect(-1, os.WNOHANG) is not None:
                pass
        except ChildProcessError:
            return False
        return True

    def children(self) -> set[int]:
        """The children that are still running, with the adopted ones."""
        if not self.reap():
            return set()
        me = [b"%d" % os.getpid()]
        processes = map(int, filter(str.isdecimal, os.listdir("/proc")))
        return {process for process in processes if state_and_parent(process)[1:] == me}


def state_and_parent(process: int) -> list[bytes]:
    """Those two fields of a process's entry in /proc; none if it has gone."""
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()[:2]
    except OSError:
        return []


def is_busy(process: int) -> bool:
    """Whether it is running, waiting for a processor or a disk, or just ending."""
    return state_and_parent(process)[:1] not in ([b"S"], [b"T"])


def cpu_seconds(process: int) -> float:
    """The processor time of a running process, from the clock that clock_getcpuclockid gives."""
    try:
        return time.clock_gettime(~process << 3 | 2)
    except OSError:
        return 0.0


def main() -> None:
    _libc.prctl(_SUBREAPER, 1, 0, 0, 0)
    numbers = list(map(int, sys.argv[1:]))
    server = SpawnServer(numbers[:3], numbers[3:6], *numbers[6:])
    # A batch system signals every process. This one outlives the rest, to clear up after them.
    for number in (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT):
        _signal.signal(number, lambda *_: None)
    try:
        os.write(1, b"\n")
        while isinstance(series := read_message(0), tuple):
            write_message(1, server.run_series(*series))
    except BrokenPipeError:
        pass
    finally:
        server.spared = set()
        server.kill_the_rest()


if __name__ == "__main__":
    main()
