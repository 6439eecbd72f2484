"""Blocks of shared memory that a trial made, which would outlast it if it were killed.

A block is only removed on proof that the trial made it. System V records a block's creator, but
/dev/shm does not. There the proof is that the file has been open ever since it was made, and that
no process but the trial's has it open.
"""

import ctypes
import fcntl
import os
import signal
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from tuiexp.harness.process_tree import all_processes, proc_file, proc_folder

_FOLDER = b"/dev/shm/"
_MODIFIED, _CREATED, _OVERFLOW = 0x2, 0x100, 0x4000
_CLOSED_MOVED_OR_DELETED = 0x8 | 0x10 | 0x40 | 0x80 | 0x200
_EVENT = struct.Struct("iIII")
_IPC_RMID = 0
_C_LIBRARY = ctypes.CDLL(None)


class Block(NamedTuple):
    """A block as /proc/PID/maps shows it. For one of System V, the inode is its identifier."""

    path: bytes
    inode: int

    def remove(self) -> None:
        """Remove it, unless it has been replaced or some process uses it."""
        if not self.path.startswith(_FOLDER):
            if any(row.number == self.inode and not row.attached for row in _system_v()):
                _C_LIBRARY.shmctl(self.inode, _IPC_RMID, None)
            return
        with suppress(OSError), open(self.path, "rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # SIGIO would end this process
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)  # fails if it is open anywhere else
            if os.fstat(file.fileno()).st_ino == self.inode:
                os.unlink(self.path)


class SharedBlocks:
    """Watches /dev/shm from now on. Call `update` now and then, so that no event is lost."""

    def __init__(self) -> None:
        self._events: int = _C_LIBRARY.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        wanted = _CREATED | _MODIFIED | _CLOSED_MOVED_OR_DELETED
        _C_LIBRARY.inotify_add_watch(self._events, _FOLDER, wanted)
        self._never_closed: dict[bytes, bool] = {}
        """The new files that have stayed open, and whether they were sized, as a link never is."""

    def update(self) -> None:
        for mask, path in self._new_events():
            if mask & _OVERFLOW:
                self._never_closed.clear()
            elif mask & _CLOSED_MOVED_OR_DELETED:
                self._never_closed.pop(path, None)
            elif mask & _CREATED or path in self._never_closed:
                self._never_closed[path] = bool(mask & _MODIFIED)

    def made_by(self, processes: Collection[int]) -> list[Block]:
        """The blocks that these running processes have made, and have mapped."""
        mapped = {block for pid in processes for block in _mapped(pid)}
        self.update()
        files = {block for block in mapped if self._never_closed.get(block.path)}
        for pid in set(all_processes()).difference(processes) if files else ():
            held = {*_open_paths(pid), *(block.path for block in _mapped(pid))}
            files = {block for block in files if block.path not in held}
        self.update()  # another program may have closed one before its turn came
        numbers = {row.number for row in _system_v() if row.creator in processes}
        return [
            *(block for block in files if block.path in self._never_closed),
            *(one for one in mapped if one.path.startswith(b"/SYSV") and one.inode in numbers),
        ]

    def close(self) -> None:
        with suppress(OSError):
            os.close(self._events)

    def _new_events(self) -> Iterator[tuple[int, bytes]]:
        with suppress(OSError):  # there are no more, or inotify is not available
            while data := os.read(self._events, 1 << 16):
                place = 0
                while place < len(data):
                    _, mask, _, length = _EVENT.unpack_from(data, place)
                    place += _EVENT.size + length
                    yield mask, _FOLDER + data[place - length : place].rstrip(b"\0")


class _Segment(NamedTuple):
    number: int
    creator: int
    attached: int


def _system_v() -> list[_Segment]:
    with suppress(OSError), open("/proc/sysvipc/shm", "rb") as file:
        rows = map(bytes.split, file.readlines()[1:])
        return [_Segment(int(row[1]), int(row[4]), int(row[6])) for row in rows]
    return []


def _mapped(pid: int) -> Iterator[Block]:
    for line in proc_file(pid, "maps").splitlines():
        _, access, _, _, inode, *path = line.split(None, 5)
        if path and access.endswith(b"s"):
            yield Block(path[0], int(inode))


def _open_paths(pid: int) -> Iterator[bytes]:
    for number in proc_folder(pid, "fd"):
        with suppress(OSError):
            yield os.readlink(f"/proc/{pid}/fd/{number}".encode())
