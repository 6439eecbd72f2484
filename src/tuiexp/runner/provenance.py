"""environment.toml: what a run's results depend on, and refusing to mix them with others."""

import os
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from tuiexp.design.model import Design
from tuiexp.errors import InputError, Problem
from tuiexp.files import file_stamp, resolve_path
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import file_hash
from tuiexp.runner.python_record import changed_packages
from tuiexp.runner.result_versions import program_version
from tuiexp.store.environment import disk_facts, tool_versions
from tuiexp.store.folder import DESIGN, ENVIRONMENT, TRIALS, Run
from tuiexp.store.upgrade import MEASURED_DIFFERENTLY, design_hash

OUTPUTS = "changed_during_run"
_ANEW = f"Or run the folder's {DESIGN} as a new run."


def program_files(design: Design, program: Program) -> list[Path]:
    return [design.directory / path for path in program.files(design)]


def file_hashes(design: Design, program: Program) -> dict[str, str]:
    """The hash of each file that the results depend on, by its name in environment.toml."""
    return {file_name(path, design): file_hash(path) for path in program_files(design, program)}


def file_name(path: Path, design: Design) -> str:
    """A file's name in environment.toml: its path from the design's directory, if it is there."""
    return str(path).removeprefix(os.path.join(design.directory, ""))


def has_trials(run: Run) -> bool:
    try:
        with (run.path / TRIALS).open("rb") as file:
            return bool(file.readline() and file.readline().endswith(b"\n"))
    except FileNotFoundError:
        return False


def relocated_design(run: Run) -> Design:
    """A run's design, with the directory where its files are now if they came along with it."""
    design, relative = run.design, run.state().directory
    if not relative or (here := resolve_path(relative, run.path)) == design.directory:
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
    if not has_trials(run):
        return
    problems = changed_conditions(run, design, program, local=local)
    builds = design.program.revisions or (design.program.command and design.program.command.setup)
    if "hashes" in (recorded := run.environment()) and (set_up or not builds):
        problems += _changed_files(design, program, recorded)
    if problems:
        raise InputError(*(replace(p, remedy=f"{p.remedy} {_ANEW}") for p in problems))


def changed_conditions(run: Run, design: Design, program: Program, *, local: bool) -> list[Problem]:
    """Why trials made here and now would not belong with the run's, whatever its files hold."""
    recorded = run.environment()
    if change := recorded.get(MEASURED_DIFFERENTLY):
        what = f"an earlier tuiexp measured this run in another way: {change}"
        return [Problem(str(run.path), what, "Its results still open.")]
    if "design" not in recorded.get("hashes", {}):
        what = "this is missing or incomplete"
        return [Problem(str(run.path / ENVIRONMENT), what, "Restore it.")]
    problems = [*_changed_machine(run, recorded, local), *_changed_versions(run, recorded)]
    problems = problems or list(changed_packages(recorded, str(run.path)))
    if recorded["hashes"]["design"] != design_hash(design):
        what = "this was edited after its trials were run"
        problems.append(Problem(str(run.path / DESIGN), what, "Undo the edit."))
    return problems


def _changed_files(design: Design, program: Program, recorded: Mapping[str, Any]) -> list[Problem]:
    files = recorded.get("files", {})
    if changed := [name for name in files if file_hash(design.directory / name) != files[name]]:
        what = "this has changed since the run began"
        return [Problem(name, what, "Restore it to resume.") for name in changed]
    if design.program.command:
        # The same words may now lead to another program, as when PATH has changed.
        same = set(map(file_hash, program.sources())) <= set(files.values())
    else:
        same = recorded["hashes"].get("program") == program_version(program)
    what = "its code has changed since the run began"
    return [] if same else [Problem(program.name, what, "Go back to that version to resume.")]


def _changed_machine(run: Run, recorded: Mapping[str, Any], local: bool) -> Iterator[Problem]:
    from tuiexp.runner.machine_info import identity

    before = {key: recorded.get("machine", {}).get(key) for key in identity()}
    if run.design.timing.timed and (
        local == ("hosts" in recorded) or (local and before != identity())
    ):
        place = "a cluster" if "hosts" in recorded else f"{before['host']} ({before['cpu']})"
        what = f"its times were measured on {place}, and another machine's would not match"
        yield Problem(str(run.path), what, "Resume it there.")


def _changed_versions(run: Run, recorded: Mapping[str, Any]) -> Iterator[Problem]:
    from tuiexp.runner.machine_info import different_versions

    if run.design.program.command and not run.design.noise:
        return  # no library has a part in its numbers
    for name, theirs, ours in different_versions(recorded.get("versions", {})):
        if name != "tuiexp":
            what = f"it began with {name} {theirs}, and results could differ with {ours}"
            yield Problem(str(run.path), what, f"Install {name} {theirs} to resume.")


class Provenance:
    """Writes environment.toml when a run begins, and keeps it true while it goes on."""

    def __init__(self, run: Run, program: Program, *, local: bool) -> None:
        from tuiexp.runner import machine_info

        self._run, design = run, run.design
        self.stamps = {path: file_stamp(path) for path in program_files(design, program)}
        """Each file's stamp, from before it was hashed."""
        self._unsaved = False
        check_unchanged(run, design, program, local=local, set_up=True)
        if has_trials(run):
            self._facts = {"files": {}, **run.environment()}
            return
        directory = design.directory if program.uses_directory(design) else Path()
        git, tools = (
            machine_info.git_state(directory),
            tool_versions(design.program.versions, directory),
        )
        self._facts = {
            "started": datetime.now().astimezone().replace(microsecond=0),
            "machine": machine_info.machine(),
            "versions": machine_info.versions() | {"llvm": machine_info.llvm_version()},
            **({"tools": tools} if tools else {}),
            "disk": disk_facts(directory),
            **({"git": git} if git else {}),
            "hashes": {"design": design_hash(design), "program": program_version(program)},
            "files": {self.name_of(path): file_hash(path) for path in self.stamps},
            **({} if local else {"hosts": {}}),
        }
        run.write_environment(self._facts)

    @property
    def facts(self) -> Mapping[str, Any]:
        return self._facts

    def update(self, entries: Mapping[str, Any]) -> None:
        """Record further entries."""
        if any(self._facts.get(key) != value for key, value in entries.items()):
            self._facts |= deepcopy(dict(entries))
            self._run.write_environment(self._facts)

    def name_of(self, path: Path) -> str:
        return file_name(path, self._run.design)

    def hash_of(self, path: Path) -> str | None:
        """The recorded hash of an input; None for any other file."""
        digest: str | None = self._facts["files"].get(self.name_of(path))
        return digest

    def note_hosts(self, hosts: Mapping[str, Any]) -> None:
        if hosts.keys() - self._facts.get("hosts", {}).keys():
            self._facts["hosts"] = {**hosts, **self._facts.get("hosts", {})}
            self._run.write_environment(self._facts)

    def note_cores(self, cores: Sequence[int]) -> None:
        """Record the processors on which trials are timed side by side, at their most."""
        if len(cores) > len(self._facts.get("cores", ())):
            self._facts["cores"] = list(cores)
            self._run.write_environment(self._facts)

    def note_input(self, path: Path, digest: str) -> None:
        """Record a file that resuming is to check."""
        name = self.name_of(path)
        self._facts["files"][name] = digest
        if name in self._facts.get(OUTPUTS, ()):
            self._facts[OUTPUTS].remove(name)
        self._unsaved = True

    def note_output(self, path: Path) -> None:
        """Record a file that the trials write, which resuming is not to check."""
        self._facts["files"].pop(name := self.name_of(path), None)
        if name not in self._facts.setdefault(OUTPUTS, []):
            self._facts[OUTPUTS].append(name)
        self._unsaved = True

    def save(self) -> None:
        """Write what has been noted since the last call."""
        if self._unsaved:
            self._run.write_environment(self._facts)
            self._unsaved = False
