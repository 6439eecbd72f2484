"""Printing what a race's commands print, from the output that the run keeps."""

import os
import sys

from tuiexp.store.folder import Run
from tuiexp.store.kept_output import OUTPUT, read_output
from tuiexp.store.state import State


class OutputPrinter:
    """A watcher that prints each trial's output once it is stored, and so outside its time."""

    def __init__(self) -> None:
        self._shown: set[str] = set()

    def __call__(self, run: Run, state: State) -> None:
        folder = run.path / OUTPUT
        names = set(os.listdir(folder) if folder.is_dir() else ()) - self._shown
        new = [folder / name for name in names if name.endswith(".out.gz")]
        for path in sorted(new, key=lambda path: (path.stat().st_mtime_ns, path.name)):
            point, trial = map(int, path.name.partition(".")[0].split("-"))
            if kept := read_output(run, point - 1, trial):  # otherwise it is still being written
                self._shown.add(path.name)
                for stream, data in ((sys.stdout, kept.output), (sys.stderr, kept.errors)):
                    stream.write(data.decode(stream.encoding or "utf-8", "backslashreplace"))
                    stream.flush()
