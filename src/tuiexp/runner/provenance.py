"""environment.toml: what a run's results depend on, and refusing to mix them with others."""

import os
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from tuiexp.design.model import Design
from tuiexp.design.toml_fields import MAX_PROBLEMS
from tuiexp.errors import InputError, Problem
from tuiexp.files import resolve_path
from tuiexp.programs.interface import Program
from tuiexp.runner.dependencies.changes import Changes, stored_record
from tuiexp.runner.python_record import changed_packages
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.environment import disk_facts, tool_versions
from tuiexp.store.file_record import ALL_POINTS, FileRecord, points_in
from tuiexp.store.folder import DESIGN, ENVIRONMENT, TRIALS, Run
from tuiexp.store.run_files import stored_dependencies
from tuiexp.store.state import this_host
from tuiexp.store.upgrade import MEASURED_DIFFERENTLY, design_hash

_ANEW = f"Or run the folder's {DESIGN} as a new run."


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
    used = (one for one in stored_dependencies(run) if one.kind == "contents" and one.certain)
    files = [here / one.name for one in used if not os.path.isabs(one.name)]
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
    builds = design.program.build or (design.program.command and design.program.command.setup)
    if "hashes" in (recorded := run.environment()) and (set_up or not builds):
        problems += _changed_files(run, design, program, recorded)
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


def _changed_files(
    run: Run, design: Design, program: Program, recorded: Mapping[str, Any]
) -> list[Problem]:
    if BUILT_IN_VERSIONS.get(program.name) not in (None, recorded["hashes"].get("program")):
        what = "its code has changed since the run began"
        return [Problem(program.name, what, "Go back to that version to resume.")]
    changes = Changes(run, stored_record(run, design), design, program)
    moved = recorded.get("machine", {}).get("host") != this_host()
    names = [
        name
        for one, name in changes.found
        # Another machine has its programs and packages in other places.
        if one.certain and not (moved and os.path.isabs(name) and not os.path.exists(name))
    ]
    if design.program.command and not names:
        bits = reduce(or_, (one.points for one in changes.record if one.points != ALL_POINTS), 0)
        begun = (run.points[point] for point in points_in(bits) if point < len(run.points))
        new = {name for point in begun for name in changes.newly_named(point)}
        names = [name for name in sorted(new) if os.access(design.directory / name, os.X_OK)]
    what = "this has changed since the run began"
    return [
        Problem(name, what, "Restore it to resume.")
        for name in [*dict.fromkeys(names)][:MAX_PROBLEMS]
    ]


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
        check_unchanged(run, design, program, local=local, set_up=True)
        self.record = FileRecord()
        """What the trials that the run has already depend on."""
        if has_trials(run):
            self._facts, self.record = run.environment(), stored_record(run, design)
            return
        directory = design.directory if program.uses_directory(design) else Path()
        git, tools = (
            machine_info.git_state(directory),
            tool_versions(design.program.versions, directory),
        )
        self._facts = {
            "started": datetime.now().astimezone().replace(microsecond=0),
            "machine": machine_info.machine(),
            "versions": machine_info.versions(),
            **({"tools": tools} if tools else {}),
            "disk": disk_facts(directory),
            **({"git": git} if git else {}),
            "hashes": {
                "design": design_hash(design),
                "program": BUILT_IN_VERSIONS.get(program.name, ""),
            },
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

    def note_hosts(self, hosts: Mapping[str, Any]) -> None:
        if hosts.keys() - self._facts.get("hosts", {}).keys():
            self._facts["hosts"] = {**hosts, **self._facts.get("hosts", {})}
            self._run.write_environment(self._facts)

    def note_cores(self, cores: Sequence[int]) -> None:
        """Record the processors on which trials are timed side by side, at their most."""
        if len(cores) > len(self._facts.get("cores", ())):
            self._facts["cores"] = list(cores)
            self._run.write_environment(self._facts)
