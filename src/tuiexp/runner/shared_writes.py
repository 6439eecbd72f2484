"""Keeping trials that write to the same file from running side by side.

The kernel tells which files are written, but not by whom. So writes are attributed while trials
run one at a time: at the start, and again whenever more is written than those trials explain.
"""

import os
import time
from pathlib import Path

from tuiexp.runner.inotify import WriteCounter

_HEAD_START = 1.0
"""Seconds for which the first trial runs alone, unless it writes something."""
_FEWEST_ALONE, _MOST_ALONE = 2, 8


class SharedWrites:
    """Decides whether trials may run side by side, from what they write in the design's folder."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.reason = ""
        """Why the trials run one at a time for the rest of the run, if they do."""
        self._alone = 1
        """How many more trials are to run alone."""
        self._head_start: float | None = time.monotonic() + _HEAD_START
        self._written_alone: set[str] = set()
        self._explained = 0
        """How many writes to one file need not come from two trials."""
        self._counter: WriteCounter | None = None
        try:
            self._counter = WriteCounter(directory)
        except OSError as error:
            self.reason = f"the files that they write can't be watched ({error.strerror})"

    def probing(self) -> bool:
        """Whether the next trial is to run alone, so that its writes can be told apart."""
        if not self._counter:
            return False
        self._counter.update()
        if self._head_start and time.monotonic() > self._head_start and not self._counter.most:
            self._alone, self._head_start = 0, None
        return self._alone > 0

    def allows_result(self) -> bool:
        """Whether the trials that have just ended can't have shared a file with others."""
        if not (counter := self._counter):
            return True
        counter.update()
        if not self._alone:
            return counter.most <= self._explained
        if self._head_start and counter.most:
            self._alone = _FEWEST_ALONE
        self._alone, self._head_start = self._alone - 1, None
        if shared := self._written_alone.intersection(counter.writes):
            self.reason = f"they write to {os.path.relpath(min(shared), self._directory)}"
            self.close()
        self._written_alone.update(counter.writes)
        self._explained = max(self._explained, counter.most)
        counter.reset()
        return True

    def probe(self, trials: int) -> None:
        """Have the next trials run alone. They repeat the `trials` that were just discarded."""
        assert self._counter
        self._counter.update()
        self._counter.reset()
        self._alone = min(max(trials, _FEWEST_ALONE), _MOST_ALONE)
        self._explained = max(self._explained, 1)

    def close(self) -> None:
        if self._counter:
            self._counter.close()
        self._counter = None
