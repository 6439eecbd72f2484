"""Finding the Python that runs a design's functions. Nothing is run for it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tuiexp.design.model import Design

_ACTIVE = ("VIRTUAL_ENV", "CONDA_PREFIX")
_PACKAGE_FOLDERS = ("lib/python3*/site-packages", "lib/python3*/dist-packages")


def project_python(directory: Path) -> str:
    """That of the active environment, or else of a `.venv` in the folder, or else tuiexp's own."""
    active = (Path(folder) for name in _ACTIVE if (folder := os.environ.get(name)))
    candidates = (
        str(folder.absolute() / "bin/python") for folder in (*active, directory / ".venv")
    )
    return _usual_name(next(filter(shutil.which, candidates), sys.executable))


def find_python(name: str, directory: Path) -> str:
    """The path of a Python that is named by its path, its environment, a command or a version.

    If there is none, it is the path that was looked for. Links are kept: they name the environment.
    """
    path = os.path.abspath(directory / os.path.expanduser(name))
    commands = () if "/" in name else (name, f"python{name}")
    found = filter(None, map(shutil.which, (f"{path}/bin/python", path, *commands)))
    return _usual_name(os.path.abspath(next(found, path)))


def default_python(design: Design) -> str:
    """The Python of a design in which that is no factor."""
    named, directory = design.program.python, design.directory
    return find_python(named, directory) if named else project_python(directory)


def with_python(design: Design, executable: str | None) -> Design:
    return replace(design, program=replace(design.program, python=executable))


def import_folders(executable: str) -> list[str]:
    """Where another Python finds packages, as far as its folders and their `.pth` files show."""
    prefix = Path(executable).parent.parent
    sites = [site for pattern in _PACKAGE_FOLDERS for site in sorted(prefix.glob(pattern))]
    return [str(folder) for site in sites for folder in (site, *_added_folders(site))]


def describe_python(executable: str) -> str:
    """An interpreter as a message names it."""
    if executable == sys.executable:
        return f"tuiexp's own Python ({executable})"
    prefix = Path(executable).parent.parent
    if (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists():
        return f"the environment {prefix}"
    return f"the Python {executable}"


def _usual_name(executable: str) -> str:
    """tuiexp's own Python has one name, whichever link in its folder leads to it."""
    same_folder = Path(executable).parent.resolve() == Path(sys.executable).parent.resolve()
    same = same_folder and os.path.realpath(executable) == os.path.realpath(sys.executable)
    return sys.executable if same else executable


def _added_folders(site: Path) -> Iterator[Path]:
    for file in sorted(site.glob("*.pth")):
        with suppress(OSError):
            lines = os.fsdecode(file.read_bytes()).splitlines()
            yield from (site / line for line in lines if line and os.path.isdir(site / line))
