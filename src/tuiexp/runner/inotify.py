"""Counting the writes to each file under a folder, through Linux's inotify."""

import ctypes
import os
import struct
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tuiexp.store.state import STATE

# The constants and the layout are those of inotify(7).
_MODIFY, _CLOSE_WRITE, _CLOSE_NOWRITE, _OPEN, _MOVED_TO, _CREATE = 2, 8, 16, 32, 128, 256
_WATCHED = _MODIFY | _CLOSE_WRITE | _CLOSE_NOWRITE | _OPEN | _MOVED_TO | _CREATE
_IS_FOLDER = 1 << 30
_EVENT = struct.Struct("=iIII")
"""The watch, what happened, a cookie, and the length of the name that follows."""
MAX_FOLDERS = 1000
_EDITORS_FILES = (".swp", ".swx", "~", "#")


class WriteCounter:
    """How often each file was written, under the nearest folders that are not hidden or runs."""

    def __init__(self, root: Path) -> None:
        """Raises OSError if the system has no watch to spare."""
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._folders: dict[int, str] = {}
        self.writes = Counter[str]()
        """For each path, the times that it was opened and written, or put in place."""
        self.most = 0
        """The highest of those counts."""
        self._open: set[str] = set()
        """A log that was open from the start is not among these, and so is not counted."""
        self._being_written: set[str] = set()
        if self._descriptor < 0 or not self._watch_tree(str(root)):
            code = ctypes.get_errno()
            self.close()
            raise OSError(code, os.strerror(code))

    def update(self) -> None:
        """Take in what has happened since the last call."""
        for watch, event, name in self._events():
            if watch not in self._folders or name.endswith(_EDITORS_FILES):
                continue
            if name == STATE:
                del self._folders[watch]  # it has become a run's folder
            elif not event & _IS_FOLDER:
                self._note(os.path.join(self._folders[watch], name), event)
            elif event & (_CREATE | _MOVED_TO) and _is_watched(name):
                # Files may be written in it before its watch begins, so making it counts too.
                self._count(folder := os.path.join(self._folders[watch], name))
                self._watch_tree(folder)

    def reset(self) -> None:
        self.writes, self.most = Counter(), 0

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1

    def _note(self, path: str, event: int) -> None:
        if event & _OPEN:
            self._open.add(path)
        elif event & _MOVED_TO:
            self._count(path)
        elif event & _MODIFY and path in self._open and path not in self._being_written:
            self._being_written.add(path)
            self._count(path)
        elif event & _CLOSE_WRITE:
            if path in self.writes and path not in self._being_written:
                self._count(path)  # two had it open together
            self._being_written.discard(path)
            self._open.discard(path)
        elif event & _CLOSE_NOWRITE:
            self._open.discard(path)

    def _count(self, path: str) -> None:
        self.writes[path] += 1
        self.most = max(self.most, self.writes[path])

    def _events(self) -> Iterator[tuple[int, int, str]]:
        with suppress(BlockingIOError):
            data, place = os.read(self._descriptor, 1 << 20), 0
            while place < len(data):
                watch, event, _, length = _EVENT.unpack_from(data, place)
                place += _EVENT.size + length
                yield watch, event, os.fsdecode(data[place - length : place].rstrip(b"\0"))

    def _watch_tree(self, top: str) -> bool:
        """False if nothing at all is being watched."""
        folders = deque([top])
        while folders and len(self._folders) < MAX_FOLDERS:
            folder = folders.popleft()
            if self._folders and os.path.exists(os.path.join(folder, STATE)):
                continue
            watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _WATCHED)
            if watch >= 0:
                self._folders[watch] = folder
                with suppress(OSError), os.scandir(folder) as entries:
                    inner = (entry for entry in entries if entry.is_dir(follow_symlinks=False))
                    folders.extend(entry.path for entry in inner if _is_watched(entry.name))
        return bool(self._folders)


def _is_watched(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name != "__pycache__"
