"""Looking after run folders: notes, renaming, and deleting in a way that can be undone."""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tuiexp.errors import file_error, input_error
from tuiexp.files import replace_file
from tuiexp.store.folder import DESIGN, RESULTS, ROLES, TRIALS, Run, is_run
from tuiexp.store.origin import follow_rename
from tuiexp.store.own_files import remove_empty_subfolders, split_files
from tuiexp.store.state import STATE, read_state

NOTE, TRASH = "note.txt", ".trash"
MAX_NAME, MAX_NOTE = 100, 1000
_HOLDER = re.compile(r"tuiexp-\w{8}")
_ABANDONED_SECONDS = 7 * 86_400


class DeletedRun(NamedTuple):
    """A run that is in the trash, and the path that it had."""

    original: Path
    holder: Path
    """The folder in the trash that holds it."""
    folder_stayed: bool = False
    """Whether only its files were moved, since the folder holds others too."""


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
    """Refuse a folder that a runner is writing to: a live run, or one with a live run inside."""
    for folder, _, files in os.walk(run.path):
        if STATE in files and (state := read_state(Path(folder))).live:
            raise input_error(folder, f"this run is {state.status}", "Stop it first.")


def files_that_stay(run: Run) -> list[str]:
    """What deleting the run leaves in its folder, since tuiexp did not write it as part of it."""
    require_ended(run)
    if run.path.is_symlink():
        return []  # only the link goes
    with _changing(run.path):
        own, others = _run_files(run.path)
    if DESIGN not in own:
        what = f"tuiexp did not write this folder's {DESIGN}, so it deletes nothing here"
        raise input_error(str(run.path), what, "Delete the files yourself.")
    return others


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
        follow_rename(run.path, path)
    return Run(path)


def delete_run(run: Run) -> DeletedRun:
    """Move an ended run's own files to the trash beside it. Any others stay where they are."""
    stays, trash = bool(files_that_stay(run)), run.path.parent / TRASH
    with _changing(run.path):
        trash.mkdir(exist_ok=True)
        holder = Path(tempfile.mkdtemp(prefix="tuiexp-", dir=trash))
        try:
            if stays:
                _move_files(run.path, holder / run.path.name)
            else:
                run.path.rename(holder / run.path.name)
        finally:
            _remove_if_empty(holder / run.path.name, holder, trash)
    return DeletedRun(run.path, holder, stays)


def restore_run(deleted: DeletedRun) -> Run:
    """Take a run out of the trash. If its place has been taken since, it gets another name."""
    path, source = deleted.original, deleted.holder / deleted.original.name
    with _changing(path):
        if deleted.folder_stayed and path.is_dir() and _fits(source, path):
            _move_files(source, path)
        else:
            while os.path.lexists(path):
                path = path.with_name(f"{path.name}-restored")
            source.rename(path)
    _remove_if_empty(source, deleted.holder, deleted.holder.parent)
    return Run(path)


def empty_trash(deleted: Iterable[DeletedRun]) -> None:
    """Remove these runs for good, and any that a lost connection left in the trash a week ago."""
    for run in deleted:
        _remove(run.holder)
    for folder in (RESULTS, Path()):
        with suppress(OSError):
            for holder in list((folder / TRASH).iterdir()):
                old = time.time() - holder.lstat().st_mtime > _ABANDONED_SECONDS
                if old and _HOLDER.fullmatch(holder.name) and not holder.is_symlink():
                    _remove(holder)


def _run_files(folder: Path) -> tuple[list[str], list[str]]:
    """As `split_files`, but for a folder that may be the user's own, and only look like a run."""
    own, others = split_files(folder)
    if STATE in own or ROLES in own:
        return own, others
    # No runner has been here. Either a run's two main files were copied in, or they are the user's.
    with suppress(OSError), (folder / DESIGN).open("rb") as design:
        if design.readline(100).startswith(b"format = "):
            copied = [name for name in own if name in (DESIGN, TRIALS)]
            return copied, sorted({*own, *others} - {*copied})
    return [], own + others


def _fits(source: Path, target: Path) -> bool:
    names = _run_files(source)[0]
    return not is_run(target) and not any(os.path.lexists(target / name) for name in names)


def _move_files(source: Path, target: Path) -> None:
    """Move all of a run's own files to another folder or, after an error, none."""
    with ExitStack() as undo:
        for name in _run_files(source)[0]:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).rename(target / name)
            undo.callback((target / name).rename, source / name)
        undo.pop_all()
    remove_empty_subfolders(source)


def _remove(holder: Path) -> None:
    """Remove a run from the trash. Whatever else has come to lie there stays."""
    with suppress(OSError):
        for folder in list(holder.iterdir()):
            if folder.is_symlink():
                folder.unlink()
                continue
            for name in _run_files(folder)[0]:
                (folder / name).unlink()
            remove_empty_subfolders(folder)
            _remove_if_empty(folder)
    _remove_if_empty(holder, holder.parent)


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Check that the folder is still there, and that you may write to it."
        raise file_error(path, "changed", error, remedy) from None
