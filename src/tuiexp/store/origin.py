"""origin.toml: the run that a run followed from."""

import os
from pathlib import Path

from tuiexp.design.file import document_text, read_document
from tuiexp.errors import InputError
from tuiexp.files import replace_file

ORIGIN = "origin.toml"


def write_origin(folder: Path, earlier: Path) -> None:
    """The path is relative, so that the two can be moved together."""
    relative = os.path.relpath(earlier.resolve(), folder.resolve())
    text = relative.encode(errors="replace").decode()
    replace_file(folder / ORIGIN, document_text({"follows": text}))


def read_origin(folder: Path) -> Path | None:
    """Where the earlier run was, if one is recorded. It may be gone."""
    try:
        follows = read_document(folder / ORIGIN).get("follows")
    except InputError:
        return None
    return Path(os.path.normpath(folder / follows)) if isinstance(follows, str) else None


def follow_rename(old: Path, new: Path) -> None:
    """Keep the runs beside a renamed one pointing at it."""
    for folder in new.parent.iterdir():
        if read_origin(folder) == Path(os.path.normpath(old)):
            write_origin(folder, new)
