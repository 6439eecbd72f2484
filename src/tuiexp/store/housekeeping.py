"""Looking after run folders: notes, renaming, and deleting in a way that can be undone."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tuiexp.errors import input_error
from tuiexp.files import replace_file
from tuiexp.store.folder import RESULTS, Run

NOTE, TRASH = "note.txt", ".trash"
MAX_NAME, MAX_NOTE = 100, 1000
_ABANDONED_SECONDS = 7 * 86_400


class DeletedRun(NamedTuple):
    """A run that is in the trash, and the path that it had."""

    original: Path
    holder: Path
    """The folder in the trash that holds it."""


def read_note(run: Run) -> str:
    """The user's note on a run, as one line; empty if there is none."""
    try:
        with (run.path / NOTE).open(encoding="utf-8-sig", errors="replace") as file:
            return " ".join(file.read(MAX_NOTE).split())
    except OSError:
        return ""


def write_note(run: Run, note: str) -> None:
    """Replace the note. An empty one removes it."""
    if len(note) > MAX_NOTE:
        raise input_error("", f"A note has at most {MAX_NOTE:,} characters", "Shorten it.")
    with _changing(run.path):
        if note.strip():
            replace_file(run.path / NOTE, f"{note.strip()}\n")
        else:
            (run.path / NOTE).unlink(missing_ok=True)


def require_ended(run: Run) -> None:
    """Refuse a live run, whose runner is writing to the folder."""
    if (state := run.state()).live:
        raise input_error(str(run.path), f"this run is {state.status}", "Stop it first.")


def renamed_path(run: Run, name: str) -> Path:
    """The path that the run would have under this name, which must be valid and free."""
    if not name or "/" in name or name.startswith((".", "-")) or not name.isprintable():
        remedy = "A name has no / in it, and doesn't begin with . or -."
        raise input_error("", f"'{name}' can't be the name of a run", remedy)
    if len(name) > MAX_NAME:
        raise input_error("", f"A name has at most {MAX_NAME} characters", "Shorten it.")
    path = run.path.with_name(name)
    if path != run.path and os.path.lexists(path):
        raise input_error("", f"{path} exists already", "Choose another name.")
    return path


def rename_run(run: Run, name: str) -> Run:
    """Give an ended run's folder another name, in the same place."""
    require_ended(run)
    path = renamed_path(run, name)
    with _changing(run.path):
        run.path.rename(path)
    return Run(path)


def delete_run(run: Run) -> DeletedRun:
    """Move an ended run to the trash beside it."""
    require_ended(run)
    trash = run.path.parent / TRASH
    with _changing(run.path):
        trash.mkdir(exist_ok=True)
        holder = Path(tempfile.mkdtemp(prefix="tuiexp-", dir=trash))
        try:
            run.path.rename(holder / run.path.name)
        except OSError:
            _remove(holder)
            raise
    return DeletedRun(run.path, holder)


def restore_run(deleted: DeletedRun) -> Run:
    """Take a run out of the trash. If its name has been taken since, it gets another."""
    path = deleted.original
    while os.path.lexists(path):
        path = path.with_name(f"{path.name}-restored")
    with _changing(deleted.original):
        (deleted.holder / deleted.original.name).rename(path)
    _remove(deleted.holder)
    return Run(path)


def empty_trash(deleted: Iterable[DeletedRun]) -> None:
    """Remove these runs for good, and any that a lost connection left in the trash a week ago."""
    for run in deleted:
        _remove(run.holder)
    for folder in (RESULTS, Path()):
        with suppress(OSError):
            for holder in list((folder / TRASH).glob("tuiexp-*")):
                if time.time() - holder.stat().st_mtime > _ABANDONED_SECONDS:
                    _remove(holder)


def _remove(holder: Path) -> None:
    shutil.rmtree(holder, ignore_errors=True)
    with suppress(OSError):
        holder.parent.rmdir()  # only if it is empty now


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Check that the folder is still there, and that you may write to it."
        raise input_error(str(path), f"can't be changed: {error.strerror}", remedy) from None
