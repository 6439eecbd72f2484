"""The earlier run, as a source of trials: whether it can be one, and what its points depend on."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from tuiexp.design.model import Design
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.options import option
from tuiexp.programs.interface import Program
from tuiexp.runner.dependencies.changes import Changes, stored_record
from tuiexp.runner.fingerprints import shared_keys
from tuiexp.runner.provenance import changed_conditions, has_trials, relocated_design
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.file_record import Dependency, FileRecord
from tuiexp.store.folder import TRIALS, Run

if TYPE_CHECKING:
    from tuiexp.comparison.rows import Rows

_WITHOUT = f"Run the design without {option('reuse')}."


class SourceRun:
    """A run that is only read, for its trials."""

    def __init__(self, run: Run) -> None:
        self.run, self.design = run, run.design
        self._environment = run.environment()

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

    def file_changes(self, design: Design, program: Program) -> Changes:
        """Its dependencies, held against the files that a design would use now."""
        own = relocated_design(self.run)
        try:
            record = stored_record(self.run, own)
        except InputError:  # its program has gone, and so can't say which point used which file
            record = FileRecord([Dependency(".", "unwatched", "1")])
        return Changes(self.run, record, design, program)

    def changed_keys(self, design: Design) -> list[str]:
        """The keys and fixed parameters in which a design differs from this run."""
        found = []
        for old, new in (
            (shared_keys(self.design), shared_keys(design)),
            (self.design.fixed, design.fixed),
        ):
            keys = (key for key in {**old, **new} if old.get(key) != new.get(key))
            found += [k for k in keys if k not in (*design.factor_names, *self.design.factor_names)]
        return found
