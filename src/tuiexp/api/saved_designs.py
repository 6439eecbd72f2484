"""Designs that are saved for the user. Their paths are relative, and defaults stay defaults."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from tuiexp.design.document import Document, put
from tuiexp.design.file import EXAMPLES
from tuiexp.design.keys.filled_in import drop_defaults
from tuiexp.design.keys.program import FOLLOWS
from tuiexp.design.model import Design
from tuiexp.design.writing import to_document
from tuiexp.runner.preflight import check_design
from tuiexp.store.folder import Run, is_run

DIRECTORY = ("directory",)


def editable_document(run: Run, design: Design | None = None) -> tuple[Document, Path]:
    """The run's design, or one that follows from it, as its user would have written it.

    Returns the document, and the folder at which its paths start.
    """
    from tuiexp.runner.provenance import relocated_design  # it would delay the form's first frame

    design = design or run.design
    first, *others = design.indicators
    automatic = [name for name, indicator in run.indicators.items() if indicator.automatic]
    asked = (first, *(name for name in others if name not in automatic))
    design = FOLLOWS.set(design, os.path.relpath(run.path))
    document = to_document(replace(design, indicators=asked, directory=Path()))
    drop_defaults(document)
    folder = relocated_design(run).directory
    return document, Path() if is_run(folder) else folder


def move_document(document: Document, source: Path, target: Path) -> None:
    """Make the paths of a design in the folder `source` lead to the same files from `target`.

    An example's code is copied there, if that replaces no file.
    """
    found = check_design(document, source, None, local=False)
    design, program = found.design, found.program
    files = program.files(design) if program else []
    start: str | None = _path_to(design.directory, target.resolve())
    if program and not (program.uses_directory(design) or design.attributes or found.problems):
        start = None
    elif design.directory == EXAMPLES.resolve():
        copied = not design.program.command and _copy_files(files, design.directory, target)
        start = None if copied else str(design.directory)
    put(document, DIRECTORY, start)


def _path_to(directory: Path, folder: Path) -> str | None:
    """It is relative, unless the two are so far apart that they would never move together."""
    if directory == folder:
        return None
    apart = os.path.commonpath([directory, folder]) == directory.anchor
    return str(directory) if apart else os.path.relpath(directory, folder)


def _copy_files(files: list[Path], source: Path, target: Path) -> bool:
    """Returns False, with nothing copied, if that would replace a file."""
    try:
        copies = {file: target / file.relative_to(source) for file in files}
        if any(
            new.exists() and new.read_bytes() != old.read_bytes() for old, new in copies.items()
        ):
            return False
        for old, new in copies.items():
            new.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(old, new)
    except (OSError, ValueError):
        return False
    return True
