"""The record of the Python that ran a design's functions, and of the packages that they loaded."""

import sys
from collections.abc import Iterator, Mapping
from copy import deepcopy
from importlib import metadata
from typing import Any

from tuiexp.errors import Problem, RunError
from tuiexp.harness.interpreter import Interpreter
from tuiexp.harness.libraries import is_installed
from tuiexp.programs.function.interpreters import describe_python

PYTHON, OTHER_PYTHONS = "python", "other_pythons"
"""In environment.toml: the run's own Python, and by their paths those of rivals or revisions."""

Facts = Mapping[str, Any]


def recorded_python(recorded: Facts) -> str:
    """The path of the run's Python. Only one that is not tuiexp's own must be found again."""
    table = recorded.get(PYTHON, {})
    return sys.executable if table.get("of_tuiexp", True) else str(table["executable"])


def python_entry(executable: str) -> dict[str, Any]:
    """The first entries of a new run."""
    return {PYTHON: {"executable": executable, "of_tuiexp": executable == sys.executable}}


def with_interpreter(recorded: Facts, executable: str | None, seen: Interpreter) -> dict[str, Any]:
    """The entries with what a worker has reported. Raises RunError if that contradicts them."""
    entries = deepcopy({key: recorded[key] for key in (PYTHON, OTHER_PYTHONS) if key in recorded})
    executable = executable or sys.executable
    if executable == recorded_python(recorded):
        table = entries.setdefault(PYTHON, python_entry(executable)[PYTHON])
    else:
        table = entries.setdefault(OTHER_PYTHONS, {}).setdefault(executable, {})
    version = table.setdefault("version", seen.version)
    if version.split(".")[:2] != seen.version.split(".")[:2]:
        raise RunError(
            f"{describe_python(executable)} is now Python {seen.version}, and the run began with "
            f"{version}. Go back to that version, or start a new run."
        )
    folders = sorted({folder for folder in seen.packages.values() if is_installed(f"{folder}/")})
    table["folders"] = sorted({*table.get("folders", ()), *folders})
    packages = {**_versions(folders, seen.packages), **table.get("packages", {})}
    table["packages"] = dict(sorted(packages.items()))
    return entries


def changed_packages(recorded: Facts, where: str) -> Iterator[Problem]:
    """The packages that a run loaded, and that have other versions by now."""
    tables = {
        recorded_python(recorded): recorded.get(PYTHON, {}),
        **recorded.get(OTHER_PYTHONS, {}),
    }
    for executable, table in tables.items():
        for name, before in table.get("packages", {}).items():
            # One that has gone, or is on another machine, is missed when it is imported.
            found = next(iter(metadata.distributions(name=name, path=table["folders"])), None)
            if found and found.version != before:
                what = f"it ran with {name} {before}, and {describe_python(executable)} now has"
                yield Problem(
                    where, f"{what} {found.version}", f"Install {name} {before} to resume."
                )


def _versions(folders: list[str], modules: Mapping[str, str]) -> dict[str, str]:
    """The versions of the distributions in these folders that provide any of the modules."""
    found: dict[str, str] = {}
    for folder in folders:
        wanted = {name for name, place in modules.items() if place == folder}
        # Most distributions are named as their module is, which saves reading every list of files.
        named = {name: list(metadata.distributions(name=name, path=[folder])) for name in wanted}
        providers = [one for some in named.values() for one in some]
        if others := {name for name in wanted if not named[name]}:
            providers += (
                one for one in metadata.distributions(path=[folder]) if others & _tops(one)
            )
        found |= {one.name: one.version for one in providers}
    return found


def _tops(distribution: metadata.Distribution) -> set[str]:
    """The top-level modules of a distribution."""
    listed = distribution.read_text("top_level.txt") or distribution.read_text("RECORD") or ""
    return {line.partition("/")[0].partition(".")[0] for line in listed.splitlines()}
