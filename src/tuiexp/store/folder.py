"""Making, opening and finding run folders. Opening one never alters it."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from tuiexp.design.file import document_text, read_document
from tuiexp.design.indicator import MEASURED_BY_NAME, Indicator, infer_indicator
from tuiexp.design.model import Design, Point, Roles
from tuiexp.design.points import design_points
from tuiexp.design.reading import read_design
from tuiexp.design.roles import assign_roles
from tuiexp.design.strategy import strategy_of
from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, Problem, file_error, input_error
from tuiexp.files import file_stamp, replace_file
from tuiexp.options import option
from tuiexp.store import point_table, state
from tuiexp.store.attributes import with_attribute_files
from tuiexp.store.own_files import remove_own_files
from tuiexp.store.state import STATE, State, read_state
from tuiexp.store.stated_hypotheses import with_stated
from tuiexp.store.upgrade import FORMAT, Upgrade
from tuiexp.text import label

RESULTS = Path("results")
DESIGN, ENVIRONMENT, INDICATORS = "design.toml", "environment.toml", "indicators.toml"
TRIALS = state.TRIALS
SUMMARY, DIFFERENCES = "summary.csv", "differences.csv"
ROLES, ESTIMATES = "roles.toml", "estimates.npz"
POINTS = point_table.POINTS
FAILURES, TRACES, LOG = "failures.csv", "traces.csv", "runner.log"


class Run:
    """A run folder. Its design is read once; its state is read at each call."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._table_bytes = 0
        self._design_stamp: object = None

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @cached_property
    def _upgrade(self) -> Upgrade:
        self._design_stamp = file_stamp(self.path / DESIGN)
        document = read_document(self.path / DESIGN, limit=None)
        try:
            return Upgrade(document)
        except InputError as error:
            raise self._design_error(error.problems) from None

    @property
    def needs_upgrade(self) -> bool:
        """Whether an earlier release wrote its files. `write_design` brings them up to date."""
        return self._upgrade.needed

    @cached_property
    def design(self) -> Design:
        """With any levels that the run had added when this was first asked for, and `ABSENT`."""
        design = self._stored_design
        grows = strategy_of(design).adds_points or any(factor.when for factor in design.factors)
        return design.with_points(self.points) if grows else design

    @cached_property
    def _stored_design(self) -> Design:
        design, problems = read_design(self._upgrade.document(), self.path)
        if problems:
            raise self._design_error(problems)
        design = with_attribute_files(design)  # a user may add a file to a run that is over
        design = with_stated(design, self.path)
        saved = self._upgrade.roles(design, self._saved_roles())
        return replace(design, roles=assign_roles(design, saved=saved))

    def _design_error(self, problems: Iterable[Problem]) -> InputError:
        file = self.path / DESIGN
        return InputError(*(replace(p, where=f"{file}, {p.where}") for p in problems))

    def _saved_roles(self) -> Roles | None:
        if not (self.path / ROLES).exists():
            return None
        saved = TomlFields(self._table(ROLES), [])
        return Roles(saved.texts("rivals"), saved.text("instances"), saved.text("size"))

    @cached_property
    def points(self) -> list[Point]:
        """The levels of its points: those in its table, then any that the table lacks."""
        return list(dict.fromkeys([*self.fingerprints, *design_points(self._stored_design)]))

    @cached_property
    def fingerprints(self) -> dict[Point, str]:
        """Those of the points in its table, in order."""
        self._table_bytes = point_table.table_bytes(self.path)
        records = point_table.read_points(self.path, self._stored_design)
        return {record.levels: record.fingerprint for record in records}

    def current(self) -> "Run":
        """This run or, if its runner has changed its design or added points, a fresh one."""
        if self._design_stamp not in (None, file_stamp(self.path / DESIGN)):
            return Run(self.path)
        if not strategy_of(self.design).adds_points:
            return self
        return self if self._table_bytes == point_table.table_bytes(self.path) else Run(self.path)

    @cached_property
    def point_index(self) -> dict[tuple[str, ...], int]:
        """Each point's place among them, by its levels as the CSV files spell them."""
        return {tuple(map(label, point)): place for place, point in enumerate(self.points)}

    @cached_property
    def indicators(self) -> dict[str, Indicator]:
        stored = self._table(INDICATORS)
        kinds: dict[str, type] = {field.name: str for field in fields(Indicator)[1:]}
        kinds |= {"resolution": float, "automatic": bool}
        found = {}
        for name in self.design.indicators:
            if isinstance(table := stored.get(name), dict):
                usable = [key for key in table if type(table[key]) is kinds.get(key)]
                found[name] = Indicator(name, **{key: table[key] for key in usable})
            else:
                found[name] = MEASURED_BY_NAME.get(name) or infer_indicator(
                    name, self.design.units.get(name, "")
                )
        return dict(zip(found, self.design.outputs.with_directions([*found.values()]), strict=True))

    def state(self) -> State:
        return read_state(self.path)

    def environment(self) -> dict[str, Any]:
        """Empty until the runner has started."""
        try:
            content = (file := self.path / ENVIRONMENT).read_bytes()
        except OSError:
            return self._table(ENVIRONMENT)
        facts = deepcopy(_environment(file, content))
        return (
            self._upgrade.environment(self._stored_design, facts) if self.needs_upgrade else facts
        )

    def write_design(self, design: Design) -> None:
        """Replace the design. The other files of an older format are upgraded first."""
        if self.needs_upgrade:
            _write_roles(self.path, self.design.roles)
            if facts := self.environment():
                self.write_environment(facts)
        _write_design(self.path, design)
        del self._upgrade
        self._design_stamp = None
        self.design, self._stored_design = design, design.as_designed

    def write_indicators(self) -> None:
        described = {
            name: {
                key: value for key, value in asdict(indicator).items() if value and key != "name"
            }
            for name, indicator in self.indicators.items()
        }
        replace_file(self.path / INDICATORS, document_text(described))

    def reread_indicators(self) -> None:
        """Forget what was read of them: a run's first trials show which are text."""
        vars(self).pop("indicators", None)

    def write_environment(self, environment: Mapping[str, Any]) -> None:
        replace_file(self.path / ENVIRONMENT, document_text(environment))

    def _table(self, name: str) -> dict[str, Any]:
        return read_document(self.path / name, limit=None) if (self.path / name).exists() else {}


def _write_design(folder: Path, design: Design) -> None:
    replace_file(folder / DESIGN, document_text({"format": FORMAT, **to_document(design)}))


def _write_roles(folder: Path, roles: Roles) -> None:
    assigned = {role: factors for role, factors in asdict(roles).items() if factors}
    replace_file(folder / ROLES, document_text(assigned))


@lru_cache(maxsize=1)
def _environment(file: Path, content: bytes) -> dict[str, Any]:
    """An environment.toml, kept while its `content` lasts: it may list thousands of inputs."""
    return read_document(file, limit=None)


def is_run(path: Path) -> bool:
    return (path / DESIGN).is_file() and ((path / STATE).exists() or (path / TRIALS).exists())


def is_runs_design(file: Path) -> bool:
    """Whether a file is the design that a run folder holds."""
    return file.name == DESIGN and is_run(file.parent)


def open_run(path: Path) -> Run:
    if not is_run(path):
        what = "there is no such folder"
        if path.exists():
            what = f"this is not a run folder, which holds {DESIGN} and {TRIALS}"
        raise input_error(str(path), what, "'tuiexp status' lists the runs under results/.")
    run = Run(path)
    run.design  # noqa: B018 - a damaged or newer design is refused here, not at some later use
    return run


def find_runs(root: Path = RESULTS) -> list[Run]:
    """The runs directly under `root`, newest first. Their designs may be damaged."""
    try:
        paths = [path for path in root.iterdir() if is_run(path)]
    except OSError:
        return []
    return [Run(p) for p in sorted(paths, key=lambda p: -(p / DESIGN).stat().st_mtime)]


def create_run(
    design: Design, indicators: Iterable[Indicator], out: Path | None, stem: str = "run"
) -> Run:
    """A new folder holding the design: `out`, or one under results/ named after `stem`."""
    try:
        run = Run(_claimed(out) if out else _fresh(stem))
        with emptied_on_failure(run.path):
            _write_design(run.path, design)
            _write_roles(run.path, design.roles)
            run.indicators = {indicator.name: indicator for indicator in indicators}
            run.write_indicators()
    except OSError as error:
        remedy = f"Choose a folder that you can write to, with {option('out')}."
        raise file_error(out or RESULTS, "written", error, remedy) from None
    return Run(run.path)


@contextmanager
def emptied_on_failure(new: Path) -> Iterator[None]:
    """Empty a new folder again on an error, since half a run can't be resumed or redone."""
    try:
        yield
    except BaseException:
        remove_own_files(new)
        raise


def require_unused(out: Path) -> None:
    if os.path.exists(out) and not (
        os.access(out, os.R_OK) and out.is_dir() and not any(out.iterdir())
    ):
        remedy = "Choose a new folder" + (", or use 'tuiexp resume'." if is_run(out) else ".")
        raise input_error(str(out), "this exists already, and is never overwritten", remedy)


def _claimed(out: Path) -> Path:
    require_unused(out)
    out.mkdir(parents=True, exist_ok=True)
    (out / DESIGN).touch(exist_ok=False)  # of two commands racing for one folder, one fails here
    return out


def _fresh(stem: str) -> Path:
    RESULTS.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        path = RESULTS / (stem if attempt == 1 else f"{stem}-run{attempt}")
        try:
            path.mkdir()
        except FileExistsError:
            continue
        break
    return path
