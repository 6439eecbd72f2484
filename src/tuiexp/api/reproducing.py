"""Running a run's stored design and code again, and saying whether its results hold."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tuiexp.analysis.replication import Check, Outcome, compare_runs, overall
from tuiexp.api.designs import prepare_document
from tuiexp.api.run_names import design_name
from tuiexp.api.running import Watcher, start_runs, wait_for_end
from tuiexp.api.saved_designs import editable_document
from tuiexp.design.document import put
from tuiexp.design.indicator import VARYING
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError, RunError
from tuiexp.files import file_hash
from tuiexp.runner.launch import RunOptions
from tuiexp.runner.provenance import relocated_design
from tuiexp.store.code_copy import kept_code
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run, require_unused
from tuiexp.store.run_files import input_fingerprints, lacks_code
from tuiexp.store.trials import load_trials
from tuiexp.text import listing

_ENDINGS: dict[Outcome, str] = {
    "holds": "The results hold.",
    "differs": "The results do not hold.",
    "unknown": "It could not be told whether the results hold.",
}
_STATUSES: dict[Outcome, int] = {"holds": 0, "differs": 1, "unknown": 3}


@dataclass(frozen=True)
class Reproduction:
    """How a second run of a stored experiment came out."""

    outcome: Outcome
    """ "holds", "differs" or "unknown"."""
    details: tuple[str, ...]
    """A sentence for each thing that was compared, missing or changed."""
    path: Path | None = None
    """The new run's folder, if one was made."""

    @property
    def status(self) -> int:
        """The exit status of `tuiexp reproduce`."""
        return _STATUSES[self.outcome]

    def __str__(self) -> str:
        return "\n".join([*self.details, _ENDINGS[self.outcome]])


def reproduce(
    run: Run, out: Path | None, options: RunOptions, watcher: Watcher | None = None
) -> Reproduction:
    """Run it again in a temporary folder that has its code, and links to its other inputs."""
    if out:
        require_unused(out)
    if run.design.program.imported or not run.state().done:
        why = "were imported" if run.design.program.imported else "were never run"
        return Reproduction("unknown", (f"The trials of {run.name} {why}, so nothing can be run.",))
    with tempfile.TemporaryDirectory(prefix="tuiexp-reproduce-") as scratch:
        project = _Project(run, Path(scratch).resolve())
        if project.lacking:
            return Reproduction("unknown", (*project.notes, *project.lacking))
        try:
            new = _run_again(run, project.directory, out, options, watcher)
        except (InputError, RunError) as error:
            return Reproduction("unknown", (*project.notes, f"It can't be run here: {error}"))
    checks = _checks(run, new)
    details = (*project.notes, *project.other_files(new), *(check.sentence for check in checks))
    return Reproduction(overall(checks), details, new.path)


def _run_again(
    run: Run, directory: Path, out: Path | None, options: RunOptions, watcher: Watcher | None
) -> Run:
    design, state = run.design.as_designed, run.state()
    if (state.status != "finished" or design.stop.seconds) and not strategy_of(design).steers:
        block, rounds = design.variance.block, int(load_trials(run).rows.trial.max())
        design = replace(design, trials=max(-(-rounds // block), min(block, 2)) * block)
    document, _ = editable_document(run, design)
    put(document, ("directory",), str(directory))
    ready = prepare_document(document, directory, f"{design_name(run)}-reproduced", (), out)
    [new] = start_runs([ready._replace(follows=run.path)], options, watcher)
    wait_for_end(new)
    return Run(new.path)


def _checks(old: Run, new: Run) -> list[Check]:
    state = new.state()
    failures = [f"A trial failed: {one.lines[-1]}" for one in read_failures(new)[:1] if one.lines]
    failures = failures if state.failed > old.state().failed else []
    if state.status != "finished":
        said = f"The new run is {state.status}: {state.refusal or state.message}"
        return [Check("unknown", sentence) for sentence in (said, *failures)]
    measured = {indicator.name for indicator in VARYING}
    checks = compare_runs(load_trials(old), load_trials(new), measured)
    return [*checks, *(Check(overall(checks), sentence) for sentence in failures)]


class _Project:
    """A run's files, laid out again under a scratch folder at their old paths."""

    def __init__(self, run: Run, root: Path) -> None:
        self._run, self._root = run, root
        self._old = run.design.directory.absolute()
        self._homes = list(dict.fromkeys([relocated_design(run).directory, self._old, Path.cwd()]))
        self._code, self._inputs = kept_code(run.path), input_fingerprints(run)
        self.directory = self._mirrored(self._old)
        self.notes: list[str] = []
        self.lacking: list[str] = []
        """The inputs without which it would be another experiment."""
        program = run.design.program
        if program.revisions:
            self.directory = self._homes[0]
            self.notes.append(f"Its code is in the git repository at {self.directory}.")
            return
        if lacks_code(run):
            self.notes.append(f"{run.name} holds no code, so the project's own files are needed.")
        self.directory.mkdir(parents=True)
        for name in dict.fromkeys([*self._code, *self._inputs]):
            self._provide(name, built=bool(program.command and program.command.setup))
        if found := next((h / ".venv" for h in self._homes if (h / ".venv").is_dir()), None):
            self._link(self.directory / ".venv", found)

    def _mirrored(self, path: Path) -> Path:
        return self._root / os.path.normpath(path).lstrip("/")

    def _link(self, place: Path, target: Path) -> None:
        if not os.path.lexists(place):
            place.symlink_to(target.absolute())

    def _provide(self, name: str, *, built: bool) -> None:
        place, fingerprint = self._mirrored(self._old / name), self._inputs.get(name)
        if name in self._code:
            if fingerprint not in (None, file_hash(self._code[name])):
                self.lacking.append(f"The run's copy of {name} was edited. Restore it.")
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._code[name], place)
            place.chmod(0o755)
            return
        beside = os.path.relpath(self._old / name, self._old)
        found = [p for p in (self._old / name, *(h / beside for h in self._homes)) if p.is_file()]
        same = next((path for path in found if file_hash(path) == fingerprint), None)
        how = "has changed" if found else "is missing"
        if same and not (built and os.access(same, os.X_OK)):  # a set-up builds its own
            place.parent.mkdir(parents=True, exist_ok=True)
            self._link(place, same)
        elif not (same or built or os.path.isabs(name)):
            self.lacking.append(f"The input {name} {how}. Put it, as it was, in this folder.")
        elif not same and not found and os.path.isabs(name):
            self.notes.append(f"{name} is missing.")

    def other_files(self, new: Run) -> Iterator[str]:
        """The files that both runs used, in different versions."""
        root = str(self._root)
        now = {name.removeprefix(root): one for name, one in input_fingerprints(new).items()}
        if changed := [name for name, one in self._inputs.items() if now.get(name, one) != one]:
            yield f"These files are not as they were: {listing(changed, 8)}."
