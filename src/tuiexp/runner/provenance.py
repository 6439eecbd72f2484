"""environment.toml: what a run's results depend on, and refusing to mix them with others."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from tuiexp.design.model import Command, Design, Outputs
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, Problem, RunError
from tuiexp.files import modified_time, resolve_path
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import file_hash, source_hash
from tuiexp.store.folder import DESIGN, ENVIRONMENT, TRIALS, Run

_ANEW = f"To keep the change, run the folder's {DESIGN} as a new run."


def file_hashes(design: Design, program: Program) -> dict[str, str]:
    return {_name(path, design): file_hash(path) for path in _files(design, program)}


def _files(design: Design, program: Program) -> list[Path]:
    return [design.directory / path for path in program.files(design)]


def _name(path: Path, design: Design) -> str:
    return str(
        path.relative_to(design.directory) if path.is_relative_to(design.directory) else path
    )


def _design_hash(design: Design) -> str:
    """Of the parts that decide what is measured."""
    deciding = replace(design, question="", trials=1, outputs=Outputs(), units={}, directory=Path())
    return hashlib.sha256(json.dumps(to_document(deciding), sort_keys=True).encode()).hexdigest()


def has_trials(run: Run) -> bool:
    try:
        with (run.path / TRIALS).open("rb") as file:
            return bool(file.readline() and file.readline().endswith(b"\n"))
    except FileNotFoundError:
        return False


def relocated_design(run: Run) -> Design:
    """Its design, with the directory where its files are now if they came along with it."""
    design, way = run.design, run.state().directory
    if not way or (here := resolve_path(way, run.path)) == design.directory:
        return design
    files = [here / name for name in run.environment().get("files", {}) if not os.path.isabs(name)]
    came = all(map(os.path.exists, files)) if files else not os.path.isdir(design.directory)
    return replace(design, directory=here) if came else design


def check_unchanged(
    run: Run, design: Design, program: Program, *, local: bool, set_up: bool = False
) -> None:
    """Refuse to add trials that wouldn't belong with those already there.

    A command's set-up may rebuild its files, so they are checked only once it is `set_up`.
    """
    from tuiexp.runner.machine_info import identity

    if not has_trials(run):
        return
    recorded = run.environment()
    hashes, problems = recorded.get("hashes", {}), []

    def refuse(where: object, what: str, remedy: str) -> None:
        problems.append(Problem(str(where), what, f"{remedy} {_ANEW}"))

    if "design" not in hashes:
        refuse(run.path / ENVIRONMENT, "this is missing or incomplete", "Restore it.")
    elif hashes["design"] != _design_hash(design):
        refuse(run.path / DESIGN, "this was edited after its trials were run", "Undo the edit.")
    elif set_up or not (design.command and design.command.setup):
        for name, old in recorded.get("files", {}).items():
            if file_hash(design.directory / name) != old:
                refuse(name, "this has changed since the run began", "Restore it to resume.")
        if not problems and hashes.get("program") != source_hash(program.sources()):
            what = "its code has changed since the run began"
            refuse(program.name, what, "Go back to that version to resume.")
    if design.timed and "design" in hashes:
        machine = recorded.get("machine", {})
        before = {key: machine.get(key) for key in identity()}
        if local == ("hosts" in recorded) or (local and before != identity()):
            place = "a cluster" if "hosts" in recorded else f"{before['host']} ({before['cpu']})"
            what = f"its times were measured on {place}, and another machine's would not match"
            refuse(run.path, what, "Resume it there.")
    if problems:
        raise InputError(*problems)


class Provenance:
    """Writes environment.toml when a run begins, and keeps it true while it goes on."""

    def __init__(self, run: Run, program: Program, *, local: bool) -> None:
        from tuiexp.runner import machine_info

        self._run, design = run, run.design
        check_unchanged(run, design, program, local=local, set_up=True)
        watched = set(_files(design, program)) - set(program.sources())
        self._stamps = {path: modified_time(path) for path in watched}
        self._instances = watched and watched & _instances(design)
        if has_trials(run):
            self._facts = run.environment()
            return
        git = machine_info.git_state(design.directory if program.uses_directory(design) else Path())
        self._facts = {
            "started": datetime.now().astimezone().replace(microsecond=0),
            "machine": machine_info.machine(),
            "versions": machine_info.versions() | {"llvm": machine_info.llvm_version()},
            **({"git": git} if git else {}),
            "hashes": {"design": _design_hash(design), "program": source_hash(program.sources())},
            "files": file_hashes(design, program),
            **({} if local else {"hosts": {}}),
        }
        run.write_environment(self._facts)

    def note_hosts(self, hosts: Mapping[str, Any]) -> None:
        if hosts.keys() - self._facts.get("hosts", {}).keys():
            self._facts["hosts"] = {**hosts, **self._facts.get("hosts", {})}
            self._run.write_environment(self._facts)

    def note_imports(self, hashes: Mapping[Path, str]) -> None:
        found = {_name(path, self._run.design): digest for path, digest in hashes.items()}
        if found.keys() - self._facts.get("files", {}).keys():
            self._facts["files"] = {**found, **self._facts.get("files", {})}
            self._run.write_environment(self._facts)

    def note_changes(self) -> None:
        """A file that changes while trials run is their output, so resuming won't check it.

        Raises RunError if it is an instance, since later trials measure something else.
        """
        for path, stamp in list(self._stamps.items()):
            if (now := modified_time(path)) == stamp:
                continue
            del self._stamps[path]
            name = _name(path, self._run.design)
            if path not in self._instances:
                self._facts["files"].pop(name, None)
                self._facts.setdefault("changed_during_run", []).append(name)
                self._run.write_environment(self._facts)
            elif file_hash(path) == self._facts["files"].get(name):
                self._stamps[path] = now
            else:
                raise RunError(
                    f"the input {name} changed during the run, so later trials measured another. "
                    "Restore it and run anew. If the program changes it, give it a copy."
                )


def _instances(design: Design) -> set[Path]:
    """Files that are levels or standard input, unless a command may make them for each trial."""
    command = design.command or Command()
    if command.prepare or command.cleanup:
        return set()
    words = [level for name in design.factor_names for level in design.arguments(name)]
    return {design.directory / word for word in (*words, command.stdin) if isinstance(word, str)}
