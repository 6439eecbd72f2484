"""Seeing which files are opened in some folders, through Linux's inotify. It can't say by whom."""

import ctypes
import os
import struct
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from tuiexp.store.state import STATE

Event = Literal["read", "list", "write", "lost"]

# The constants and the layout are those of inotify(7).
_CLOSE_WRITE, _CLOSE_NOWRITE, _MOVED_TO, _CREATE, _DELETE = 8, 16, 128, 256, 512
_WATCHED = _CLOSE_WRITE | _CLOSE_NOWRITE | _MOVED_TO | _CREATE | _DELETE
_OVERFLOW, _GONE, _IS_FOLDER = 1 << 14, 1 << 15, 1 << 30
_EVENT = struct.Struct("=iIII")
"""The watch, what happened, a cookie, and the length of the name that follows."""
MAX_FOLDERS = 2000
"""Older systems give each user 8,192 watches, for all their programs together."""


class FolderWatch:
    """A set of watched folders."""

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._folders: dict[int, str] = {}
        self._tried: set[str] = set()
        self._in_trees: set[str] = set()
        self.unwatched: set[str] = set()
        """The trees of which some part can't be watched."""

    def watch_tree(self, top: str, *, needed: bool = True) -> None:
        """Watch a folder and those under it, nearest first, and any that are made there later."""
        folders = deque([] if top in self._in_trees else [top])
        while folders:
            self._in_trees.add(folder := folders.popleft())
            if not self.watch(folder):
                self.unwatched |= {top} if needed else set()
                return
            folders.extend(filter(lambda inner: inner not in self._in_trees, subfolders(folder)))

    def watch(self, folder: str) -> bool:
        """Watch one folder. False if the system, or this watch, has no room for it."""
        if folder in self._tried:
            return True
        if len(self._folders) >= MAX_FOLDERS:
            return False
        self._tried.add(folder)
        watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _WATCHED)
        if watch >= 0:
            self._folders.setdefault(watch, folder)
        return watch >= 0 or not os.access(folder, os.R_OK)

    def unwatch(self, folders: set[str]) -> None:
        for watch in [watch for watch, folder in self._folders.items() if folder in folders]:
            self._libc.inotify_rm_watch(self._descriptor, watch)
            self.unwatched.add(self._folders.pop(watch))

    def covers(self, path: str) -> bool:
        """Whether a path lies in one of the trees, and not merely in a watched folder."""
        return os.path.dirname(path) in self._in_trees

    def events(self) -> list[tuple[Event, str]]:
        """What has happened since the last call, in order."""
        found: list[tuple[Event, str]] = []
        for watch, event, name in self._raw_events():
            if event & _OVERFLOW:
                found.append(("lost", ""))
            elif (folder := self._folders.get(watch)) is None:
                continue
            elif event & _GONE:  # another of its name may follow
                del self._folders[watch]
                self._tried.discard(folder)
                self._in_trees.discard(folder)
            elif name == STATE:  # it has become a run's folder
                self._libc.inotify_rm_watch(self._descriptor, watch)
            elif not event & _CLOSE_NOWRITE:
                found.append(("write", path := os.path.join(folder, name)))
                is_new_folder = event & _IS_FOLDER and not event & _DELETE
                if is_new_folder and folder in self._in_trees and _may_hold_inputs(path):
                    self.watch_tree(path)
            elif not event & _IS_FOLDER:
                found.append(("read", os.path.join(folder, name)))
            elif not name:
                found.append(("list", folder))
        return found

    def close(self) -> None:
        if self._descriptor >= 0:
            # The kernel takes about 10 ms over this.
            threading.Thread(target=os.close, args=(self._descriptor,)).start()
        self._descriptor = -1

    def _raw_events(self) -> Iterator[tuple[int, int, str]]:
        with suppress(OSError):
            data, place = os.read(self._descriptor, 1 << 20), 0
            while place < len(data):
                watch, event, _, length = _EVENT.unpack_from(data, place)
                place += _EVENT.size + length
                yield watch, event, os.fsdecode(data[place - length : place].rstrip(b"\0"))


def subfolders(folder: str) -> list[str]:
    """Those in which the user's own inputs may lie."""
    with suppress(OSError), os.scandir(folder) as entries:
        inner = (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
        return sorted(filter(_may_hold_inputs, inner))
    return []


def _may_hold_inputs(folder: str) -> bool:
    """False for hidden folders, runs and Python's environments."""
    signs = (os.path.join(folder, name) for name in (STATE, "pyvenv.cfg", "conda-meta"))
    return not (os.path.basename(folder).startswith(".") or any(map(os.path.exists, signs)))
