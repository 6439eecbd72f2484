"""Hearing of each system call on a path that a process and its descendants make.

A seccomp filter holds such a call until a listener has seen it, as seccomp_unotify(2) describes.
That needs Linux 5.5 and no privilege. It covers every language, also in static binaries, and no
other program's calls. The listener must be an ancestor, to be allowed to read the paths.
"""

import ctypes
import fcntl
import os
import re
import struct
from contextlib import suppress
from typing import Literal, NamedTuple

Action = Literal["open", "run", "look", "replace", "make folder"]

_AT_CWD, _AT_EMPTY_PATH = -100, 0x1000
_X86, _ARM = range(2)
_MACHINES = {"x86_64": (_X86, 0xC000003E, 317), "aarch64": (_ARM, 0xC00000B7, 277)}
"""The column of `_Kind.numbers`, the kernel's name for the machine, and the number of seccomp."""


class _Kind(NamedTuple):
    """A system call. The places are those of its arguments."""

    numbers: tuple[int | None, int | None]
    action: Action
    paths: tuple[tuple[int | None, int], ...]
    """For each path, the places of the folder that it starts at, and of its text."""
    flags: int | None = None


_PLAIN, _AT = ((None, 0),), ((0, 1),)
_OPENAT2 = _Kind((437, 437), "open", _AT, 2)
_KINDS = (
    _Kind((257, 56), "open", _AT, 2),  # openat
    _Kind((2, None), "open", _PLAIN, 1),  # open
    _OPENAT2,
    _Kind((59, 221), "run", _PLAIN),  # execve
    _Kind((322, 281), "run", _AT),  # execveat
    _Kind((262, 79), "look", _AT, 3),  # newfstatat
    _Kind((332, 291), "look", _AT, 2),  # statx
    _Kind((269, 48), "look", _AT),  # faccessat
    _Kind((439, 439), "look", _AT),  # faccessat2
    *(_Kind((number, None), "look", _PLAIN) for number in (4, 6, 21)),  # stat, lstat, access
    *(_Kind((number, None), "replace", _PLAIN) for number in (85, 87)),  # creat, unlink
    _Kind((83, None), "make folder", _PLAIN),  # mkdir
    _Kind((76, 45), "replace", _PLAIN),  # truncate
    _Kind((258, 34), "make folder", _AT),  # mkdirat
    _Kind((263, 35), "replace", _AT),  # unlinkat
    *(_Kind((number, None), "replace", ((None, 1),)) for number in (86, 88)),  # link, symlink
    _Kind((265, 37), "replace", ((2, 3),)),  # linkat
    _Kind((266, 36), "replace", ((1, 2),)),  # symlinkat
    _Kind((82, None), "replace", ((None, 0), (None, 1))),  # rename
    _Kind((264, 38), "replace", ((0, 1), (2, 3))),  # renameat
    _Kind((316, 276), "replace", ((0, 1), (2, 3))),  # renameat2
)

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _KEEP_SPECULATION, _NEW_LISTENER, _FEWER_INTERRUPTIONS = 1, 4, 8, 32
_NO_NEW_PRIVILEGES = 38
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_CONTINUE = _SAME_CPU = 1
_REQUEST, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_OLDEST_KERNEL, _KERNEL_WITH_FEWER_INTERRUPTIONS = (5, 5), (5, 19)
_PATH_MAX, _USUAL_PATH = 4096, 256
_libc = ctypes.CDLL(None, use_errno=True)


class Call(NamedTuple):
    """A system call that waits to be let through."""

    number: int
    """Calls are numbered in order. A gap means that a signal interrupted one while it waited."""
    thread: int
    action: Action | None
    """None if the call can't be read, as for a 32-bit program."""
    paths: tuple[str, ...] = ()
    """Absolute, but with any `..` left in."""
    flags: int = 0


def install_filter() -> int:
    """Filter this process from now on, and give the listener's descriptor. Raises OSError.

    Unless the process is root's, a setuid program such as sudo gains no privileges under it.
    """
    system = os.uname()
    version = tuple(map(int, re.findall(r"\d+", system.release)[:2]))
    if system.machine not in _MACHINES or version < _OLDEST_KERNEL:
        raise OSError("this system can't report a process's calls")
    column, machine, seccomp = _MACHINES[system.machine]
    code = ctypes.create_string_buffer(steps := _filter_code(column, machine))
    program = struct.pack("HP", len(steps) // 8, ctypes.addressof(code))
    flags = _NEW_LISTENER | _KEEP_SPECULATION
    if version >= _KERNEL_WITH_FEWER_INTERRUPTIONS:
        flags |= _FEWER_INTERRUPTIONS
    if (listener := _libc.syscall(seccomp, _SET_FILTER, flags, program)) < 0:
        _libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        listener = _libc.syscall(seccomp, _SET_FILTER, flags, program)
    if listener < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(listener)


def _filter_code(column: int, machine: int) -> bytes:
    notify, allow = (_RETURN, 0, 0, _NOTIFY), (_RETURN, 0, 0, _ALLOW)
    steps = [(_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, machine), notify]
    steps.append((_LOAD, 0, 0, _NUMBER_AT))
    for kind in _KINDS:
        if (number := kind.numbers[column]) is not None:
            body = [notify]
            if kind.action == "look" and kind.flags:  # with this flag, it asks about an open file
                flags = (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * kind.flags)
                body = [flags, (_IF_ANY_BIT, 0, 1, _AT_EMPTY_PATH), allow, notify]
            steps += [(_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("=HBBI", *step) for step in (*steps, allow))


class Listener:
    """The receiving end of one filter."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        column, self._machine, _ = _MACHINES[os.uname().machine]
        self._kinds = {kind.numbers[column]: kind for kind in _KINDS}
        self._buffer = ctypes.create_string_buffer(_PATH_MAX)
        self._local = (ctypes.c_size_t * 2)(ctypes.addressof(self._buffer), _PATH_MAX)
        self._remote = (ctypes.c_size_t * 2)()
        with suppress(OSError):  # from Linux 6.6, this makes each call several times quicker
            fcntl.ioctl(descriptor, _SET_FLAGS, _SAME_CPU)

    def receive(self) -> Call:
        """The call that is waiting. Raises OSError if it has been interrupted."""
        fcntl.ioctl(self.descriptor, _RECEIVE, request := bytearray(_REQUEST.size))
        number, thread, _, call, machine, _, *arguments = _REQUEST.unpack(request)
        if machine != self._machine:
            return Call(number, thread, None)
        kind = self._kinds[call]
        flags = 0 if kind.flags is None else arguments[kind.flags]
        try:
            if kind is _OPENAT2:
                flags = int.from_bytes(self._read(thread, flags, 8), "little")
            paths = [
                self._path(thread, _AT_CWD if start is None else arguments[start], arguments[text])
                for start, text in kind.paths
            ]
        except PermissionError:
            return Call(number, thread, None)
        except OSError:  # it has been killed, or its call is going to fail
            paths = []
        return Call(number, thread, kind.action, tuple(paths), flags)

    def let_through(self, call: Call) -> None:
        """Have the kernel carry out a call. Raises OSError if it has been interrupted."""
        fcntl.ioctl(self.descriptor, _SEND, _RESPONSE.pack(call.number, 0, 0, _CONTINUE))

    def _path(self, thread: int, start: int, address: int) -> str:
        text, ended, _ = self._read(thread, address, _USUAL_PATH).partition(b"\0")
        if not ended:
            text = self._read(thread, address, _PATH_MAX).partition(b"\0")[0]
        if (path := os.fsdecode(text)).startswith("/"):
            return path
        start = ctypes.c_int(start).value
        link = f"/proc/{thread}/cwd" if start == _AT_CWD else f"/proc/{thread}/fd/{start}"
        return os.path.join(os.readlink(link), path)

    def _read(self, thread: int, address: int, size: int) -> bytes:
        """A process's memory, up to `size` bytes or the first page that it doesn't have."""
        self._remote[:] = [address, size]
        count = _libc.process_vm_readv(thread, self._local, 1, self._remote, 1, 0)
        if count < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return ctypes.string_at(self._buffer, count)
