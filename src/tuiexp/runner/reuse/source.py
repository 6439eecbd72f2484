"""The earlier run, as a source of trials: whether it can be one, and what its points depend on."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.design.model import Design
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.options import option
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import file_hash
from tuiexp.programs.lookup import program_of
from tuiexp.runner.fingerprints import fingerprints, shared_keys
from tuiexp.runner.provenance import OUTPUTS, changed_conditions, has_trials, relocated_design
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.folder import TRIALS, Run

if TYPE_CHECKING:
    from tuiexp.comparison.rows import Rows

_WITHOUT = f"Run the design without {option('reuse')}."


class SourceRun:
    """A run that is only read, for its trials."""

    def __init__(self, run: Run) -> None:
        self.run, self.design = run, run.design
        self._environment = run.environment()
        self._hashes: dict[str, str] = self._environment.get("files", {})

    def require_usable(self, program: Program, *, local: bool) -> None:
        """Raise InputError if no trial of it could belong with those that `program` gives here."""
        run, where = self.run, str(self.run.path)
        if self.design.program.imported:
            raise input_error(where, "its trials were imported, and so match no design", _WITHOUT)
        if run.state().live:
            raise input_error(where, "this run is still under way", "Wait for it, or stop it.")
        if not has_trials(run):
            raise input_error(where, "this run has no trials", _WITHOUT)
        problems = changed_conditions(run, self.design, program, local=local)
        version = BUILT_IN_VERSIONS.get(self.design.program.name or "")
        if not problems and version not in (None, self._environment["hashes"].get("program")):
            what = f"{self.design.program.name} gives other results in this version of tuiexp"
            problems.append(Problem(where, what, _WITHOUT))
        if problems:
            raise InputError(*(Problem(one.where, one.what, _WITHOUT) for one in problems))

    @cached_property
    def rows(self) -> Rows:
        """In the file's order. One that a spreadsheet saved again may have rounded values."""
        from tuiexp.comparison.rows import joined
        from tuiexp.store.trial_reader import NotOriginalFile, TrialReader

        try:
            return joined(list(TrialReader(self.run).chunks()))
        except NotOriginalFile:
            what = "this is damaged, or was saved again by another program"
            raise input_error(str(self.run.path / TRIALS), what, "Restore it.") from None

    def point_fingerprints(self) -> list[str]:
        """Those in its table, unless the run itself showed what its inputs are only later."""
        run, command = self.run, self.design.program.command
        known_at_start = not (self._environment.get(OUTPUTS) or (command and command.prepare))
        if known_at_start and run.fingerprints:
            return [run.fingerprints.get(point, "") for point in run.points]
        design = relocated_design(run)
        # A file that has gone can be claimed by no point, and would count against them all.
        present = {n: h for n, h in self._hashes.items() if os.path.exists(design.directory / n)}
        try:
            return fingerprints(design, program_of(design), run.points, present)
        except InputError:  # its program has gone
            return [""] * len(run.points)

    def inputs_among(self, hashes: Mapping[str, str], directory: Path) -> dict[str, str]:
        """The hashes without those of the files that this run wrote, which are no inputs."""
        outputs = set(self._environment.get(OUTPUTS, ()))
        if isinstance(started := self._environment.get("started"), datetime):
            ended = self.run.state().updated
            for name in hashes.keys() - self._hashes.keys():
                path = directory / name
                if path.exists() and started.timestamp() <= path.stat().st_mtime <= ended:
                    outputs.add(name)
        return {name: digest for name, digest in hashes.items() if name not in outputs}

    def changed_modules(self, design: Design, hashes: Mapping[str, str]) -> list[str]:
        """The changed ones among the modules that only loading its functions revealed."""
        others = () if design.program.command else self._hashes.keys() - hashes.keys()
        modules = sorted(name for name in others if name.endswith(".py"))
        return [n for n in modules if file_hash(design.directory / n) != self._hashes[n]]

    def changes(self, design: Design, hashes: Mapping[str, str]) -> tuple[str, ...]:
        """The keys, fixed parameters and files in which a design differs from this run."""
        found = []
        for old, new in (
            (shared_keys(self.design), shared_keys(design)),
            (self.design.fixed, design.fixed),
        ):
            keys = (key for key in {**old, **new} if old.get(key) != new.get(key))
            found += [k for k in keys if k not in (*design.factor_names, *self.design.factor_names)]
        found += [name for name in hashes if self._hashes.get(name, hashes[name]) != hashes[name]]
        return (*found, *self.changed_modules(design, hashes))
