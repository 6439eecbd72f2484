"""Which files in a run folder tuiexp wrote. It never deletes any other."""

import os
import re
from contextlib import suppress
from pathlib import Path

from tuiexp.store.code_copy import CODE, CODE_LIST, kept_code
from tuiexp.store.origin import ORIGIN
from tuiexp.store.state import STATE, TRIALS

_NAMES = (
    *("design.toml", "roles.toml", "indicators.toml", "environment.toml", "reuse.toml"),
    *(TRIALS, "summary.csv", "differences.csv", "failures.csv", "points.csv", "traces.csv"),
    *("files.csv", "estimates.npz", "note.txt", "pins.toml", "hypotheses.toml", "runner.log"),
    *(CODE_LIST, ORIGIN),
    *(STATE, "lock", "control", ".reserve", ".before-resuming"),
)
_DRAFT = re.compile(r"\.(.+?)(\.\d+)?\.tmp")
"""What a crash leaves of a file that was being replaced."""
_FOLDERS = {"output": re.compile(r"\d+-\d+\.(out|err)\.gz|FULL\.txt")}
"""A run's subfolders, each with the names of its files."""


def is_own_name(name: str) -> bool:
    """Whether tuiexp gives this name to a file of a run."""
    return name in _NAMES or bool((draft := _DRAFT.fullmatch(name)) and draft[1] in _NAMES)


def split_files(folder: Path) -> tuple[list[str], list[str]]:
    """The run's own files, and all else in its folder, as paths from there."""
    own: list[str] = []
    others: list[str] = []
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if not path.is_dir():
            (own if is_own_name(name) else others).append(name)
        elif name in _FOLDERS and not path.is_symlink():
            for inner in sorted(os.listdir(path)):
                (own if _FOLDERS[name].fullmatch(inner) else others).append(f"{name}/{inner}")
        elif name == CODE and (folder / CODE_LIST).exists() and not path.is_symlink():
            copies = set(kept_code(folder).values())
            for file in sorted(
                one for one in path.rglob("*") if one.is_symlink() or not one.is_dir()
            ):
                place = file.relative_to(folder)
                (own if folder.resolve() / place in copies else others).append(str(place))
        else:
            others.append(f"{name}/")
    return own, others


def remove_own_files(folder: Path) -> None:
    for name in split_files(folder)[0]:
        (folder / name).unlink(missing_ok=True)
    remove_empty_subfolders(folder)


def remove_results(folder: Path) -> None:
    """Leave a run's folder as it was before its runner began."""
    before = ("design.toml", "roles.toml", "indicators.toml", "reuse.toml", "hypotheses.toml")
    kept = {
        *before,
        ORIGIN,
        "note.txt",
        "pins.toml",
        "runner.log",
        STATE,
        "lock",
        "control",
        ".reserve",
    }
    for name in set(split_files(folder)[0]) - kept:
        (folder / name).unlink(missing_ok=True)


def remove_empty_subfolders(folder: Path) -> None:
    inside_code = [Path(above) for above, _, _ in os.walk(folder / CODE, topdown=False)]
    for path in (*(folder / name for name in _FOLDERS), *inside_code):
        with suppress(OSError):
            os.rmdir(path)
