"""The process that runs a worker as its child, and logs the paths that it and its descendants use.

It needs only the standard library. The log has a letter and a path for each use, and a zero byte
after each. A use is logged before it happens, and only once for each trial.
"""

import ctypes
import os
import select
import signal
import socket
import stat
import sys
import time
from contextlib import suppress

from tuiexp.programs.command import trace_marks
from tuiexp.runner.dependencies.seccomp import Call, Listener, install_filter

READ, RUN, LOOK, LIST, SEARCH = "rxlds"
"""A search is Python's listing of a folder, to find a module."""
REPLACE, UPDATE, OVERWRITE, APPEND, MAKE_FOLDER = "wuoam"
"""To update is to open for reading and writing, and to overwrite is to open for writing alone."""
FORMER = "f"
"""Its record has a file's hash before its path. It is logged before an input may be changed."""
MARK, CALLS, INTERRUPTED, UNTRACEABLE = "#+!?"
CALLS_PER_RECORD = 100
MODULE_SUFFIXES = (".py", ".so")
_NO_FILES = ("/proc/", "/sys/", "/dev/")
_NO_FOLLOW, _SUBREAPER = 0x100, 36
_GRACE_SECONDS = 2
_MOST_HASHED_BYTES = 256 << 20


class CallLogger:
    """Turns system calls into uses of paths."""

    def __init__(self, log: int) -> None:
        self._log = log
        self._logged: set[str] = set()
        self._former: dict[str, str] = {}
        self._next_number: int | None = None
        self._marking_thread = 0
        self._calls = 0
        self._looks: dict[int, tuple[str, int]] = {}
        """For each thread, the path that it has just looked at, and how many times in a row."""
        self._searched: dict[str, tuple[int, int]] = {}
        """For each folder that Python searched, the last thread to do so and its time of change."""

    def note(self, call: Call) -> None:
        if not os.fstat(self._log).st_size:  # its reader has emptied it for a new task
            self._forget()
        first, self._calls = not self._calls, self._calls + 1
        if self._next_number not in (None, call.number):
            self.write(INTERRUPTED)
        self._next_number = (call.number + 1) % 2**64
        if not self._calls % CALLS_PER_RECORD:
            os.write(self._log, f"{CALLS}\0".encode())
        if call.action is None:
            self.write(UNTRACEABLE)
        for path in () if first else call.paths:  # the first call starts the worker itself
            if path.startswith(trace_marks.MARK):
                self._marking_thread = call.thread
                self._forget()
                self.write(MARK, path.removeprefix(trace_marks.MARK))
            elif call.thread == self._marking_thread:
                pass  # it only starts the trials' processes
            elif path.startswith("/dev/shm/") or not (path[0] != "/" or path.startswith(_NO_FILES)):
                self._note_contents(letter := self._use(call, path), path)
                self.write(letter, path)

    def write(self, letter: str, path: str = "") -> None:
        if (record := f"{letter}{path}\0") not in self._logged:
            self._logged.add(record)
            os.write(self._log, os.fsencode(record))

    def _note_contents(self, letter: str, path: str) -> None:
        """Tell a file that is changed from one that is only touched, or rewritten as it was."""
        was_read = any(f"{one}{path}\0" in self._logged for one in (READ, RUN))
        if letter in (UPDATE, OVERWRITE) or (letter == REPLACE and was_read):
            if path not in self._former and (digest := _hash(path)):
                self._former[path] = digest
                self.write(FORMER, digest + path)
        elif letter in (READ, RUN) and not was_read:
            overwriting = f"{OVERWRITE}{path}\0" in self._logged
            if overwriting and _hash(path) != self._former.get(path):
                self.write(REPLACE, path)

    def _forget(self) -> None:
        self._logged.clear()
        self._former.clear()

    def _use(self, call: Call, path: str) -> str:
        last, times = self._looks.pop(call.thread, ("", 0))
        looks = times if last == path else 0
        if call.action == "look":
            if not call.flags & _NO_FOLLOW:
                self._looks[call.thread] = path, looks + 1
            return LOOK
        if call.action == "replace":
            return REPLACE
        try:
            status = os.stat(path)
        except OSError:
            if call.action == "open" and call.flags & os.O_CREAT:
                return APPEND if call.flags & os.O_APPEND else REPLACE
            return MAKE_FOLDER if call.action == "make folder" else LOOK
        if stat.S_ISDIR(status.st_mode):
            if call.action != "open" or call.flags & (os.O_PATH | os.O_WRONLY | os.O_RDWR):
                return LOOK
            return SEARCH if self._is_search(call.thread, path, looks, status) else LIST
        if not stat.S_ISREG(status.st_mode):
            return LOOK
        if call.action == "run":
            if _needs_privileges(path, status):
                self.write(UNTRACEABLE)
            return RUN
        return _kind_of_open(call.flags) if call.action == "open" else LOOK

    def _is_search(self, thread: int, folder: str, looks: int, status: os.stat_result) -> bool:
        """Whether this listing is that of Python's import, which ignores all but modules.

        That looks at a folder twice before it first lists it, and lists it again if it changes.
        """
        searcher, changed = self._searched.get(folder, (0, 0))
        first = looks >= 2 and searcher != thread and _may_hold_modules(folder)
        if found := first or bool(looks and searcher and changed != status.st_mtime_ns):
            self._searched[folder] = thread, status.st_mtime_ns
        return found


def _hash(path: str) -> str:
    """Empty for a file that is too large to hold a trial up for."""
    from pathlib import Path

    from tuiexp.files import file_hash

    with suppress(OSError):
        if (
            os.path.getsize(path) < _MOST_HASHED_BYTES
            and (digest := file_hash(Path(path))).isalnum()
        ):
            return digest
    return ""


def _kind_of_open(flags: int) -> str:
    if flags & (os.O_PATH | os.O_EXCL):
        return LOOK
    if flags & os.O_TRUNC:
        return REPLACE
    if flags & os.O_APPEND:
        return APPEND
    return OVERWRITE if flags & os.O_WRONLY else UPDATE if flags & os.O_RDWR else READ


def _may_hold_modules(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entry.name.endswith(MODULE_SUFFIXES) or entry.is_dir() for entry in entries)
    return False


def _needs_privileges(program: str, status: os.stat_result) -> bool:
    """Whether the filter would keep a program, such as sudo, from its privileges."""
    if not os.geteuid():
        return False
    with suppress(OSError):
        return bool(os.getxattr(program, "security.capability"))
    return bool(status.st_mode & (stat.S_ISUID | stat.S_ISGID))


def _start(command: list[str]) -> tuple[int, Listener | None]:
    """Start the worker in a process group of its own, under the filter if there can be one."""
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        os.setpgid(0, 0)
        with suppress(OSError):
            socket.send_fds(theirs, [b"."], [descriptor := install_filter()])
            # Should the tracer be killed, calls then wait until the worker is ended. With no
            # listener left they would fail, and a trial would be blamed for that.
            os.set_inheritable(descriptor, True)
        os.execvpe(command[0], command, {**os.environ, trace_marks.TRACED: "1"})
    theirs.close()
    with ours:
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    return child, Listener(descriptors[0]) if descriptors else None


def _serve(child: int, listener: Listener, logger: CallLogger) -> int:
    """Let calls through until the worker ends, and give its status.

    Without a listener every call would fail, so this goes on while its descendants clear up.
    """
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    os.write(wake, b".")
    poll = select.poll()
    for descriptor in (woken, listener.descriptor):
        poll.register(descriptor, select.POLLIN)
    status, deadline = 0, float("inf")
    while time.monotonic() < deadline:
        ready = dict(poll.poll(100 * _GRACE_SECONDS if deadline < float("inf") else None))
        if ready.get(listener.descriptor, 0) & select.POLLIN:
            try:
                logger.note(call := listener.receive())
                listener.let_through(call)
            except FileNotFoundError:
                logger.write(INTERRUPTED)
        if woken in ready:
            os.read(woken, 4096)
            try:
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    if ended[0] == child:
                        status, deadline = ended[1], time.monotonic() + _GRACE_SECONDS
            except ChildProcessError:
                break
    return status


def main() -> None:
    """The arguments are the log's path, a descriptor for the worker's id, and its command."""
    log, reply, *command = sys.argv[1:]
    logger = CallLogger(os.open(log, os.O_WRONLY | os.O_APPEND))
    os.set_inheritable(int(reply), False)
    ctypes.CDLL(None).prctl(_SUBREAPER, 1, 0, 0, 0)
    child, listener = _start(command)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)  # a batch system signals every process
    if not listener:
        logger.write(UNTRACEABLE)
    os.write(int(reply), str(child).encode())
    os.close(int(reply))
    own = listener.descriptor if listener else None
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # the worker's pipes must close when it ends
            if descriptor > 2 and descriptor != own and os.get_inheritable(descriptor):
                os.close(descriptor)
    status = _serve(child, listener, logger) if listener else os.waitpid(child, 0)[1]
    if (code := os.waitstatus_to_exitcode(status)) < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
