"""From a design's TOML document to typed values, with every problem found on the way."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuiexp.design.attributes import read_attributes
from tuiexp.design.conditions import read_conditions
from tuiexp.design.document import get
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import Key, names_in
from tuiexp.design.keys.scopes import runs_commands
from tuiexp.design.keys.types import Entry
from tuiexp.design.model import Command, Design, Factor, ProgramSpec
from tuiexp.design.parameters import RESULT_COLUMNS, ParameterTables, Vocabulary, read_indicators
from tuiexp.design.revisions.reading import revision_factor
from tuiexp.design.roles import assign_roles
from tuiexp.design.strategy import asked_strategy, strategy_problems
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import Problem
from tuiexp.files import resolve_path


def read_design(
    document: Mapping[str, Any], folder: Path, vocabulary: Vocabulary | None = None
) -> tuple[Design, list[Problem]]:
    """As much of the design as can be read, and what is wrong with the rest."""
    reader = _KeyReader(document)
    top, problems, words = reader.top, reader.top.problems, vocabulary or Vocabulary()
    top.whole("format", 1)
    directory = read_directory(top, folder)
    indicators = read_indicators(top, words)
    before = len(problems)
    parameters = ParameterTables(top, words, indicators)
    strategy = asked_strategy(lambda key: get(top.raw, *key.split(".")))
    revisions = parameters.revisions(directory, strategy.revision_use)
    factors = parameters.factors(directory, continuous="latin" in reader.tables["points"].raw)
    if revisions:
        factors = (revision_factor(revisions), *factors)
    factors += parameters.tuned(directory)
    complete = len(problems) == before
    command = Command() if runs_commands(top.raw) else None
    design = Design(
        program=ProgramSpec(command=command, revisions=revisions),
        indicators=indicators,
        factors=factors,
        fixed=parameters.fixed(),
        noise=parameters.noise(directory),
        directory=directory,
    )
    if not complete:
        # Keys may name a factor whose levels couldn't be read, but the result must not.
        named = tuple(Factor(name, ()) for name in parameters.factor_names)
        design = reader.read(replace(design, factors=named), words, skipped=["points"])
        outputs = replace(design.outputs, x=None, series=None, compare=None, instances=None)
        return replace(design, factors=factors, outputs=outputs), problems
    design = reader.read(read_conditions(top, design), words)
    design = read_attributes(top, design, RESULT_COLUMNS)
    design = replace(design, roles=assign_roles(design, words.algorithms))
    return design, [*problems, *reader.conflicts(design), *strategy_problems(design)]


def read_directory(top: TomlFields, folder: Path) -> Path:
    return resolve_path(top.text("directory") or ".", folder)


class _KeyReader:
    """Reads the keys of one document by their declarations."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._keys = all_keys()
        self._given: list[Key[Any]] = []
        self.top = TomlFields(document, [], known=names_in("", self._keys))
        self.tables = {"": self.top}
        for key in self._keys:
            if (name := key.path.rpartition(".")[0]) not in self.tables:
                self.tables[name] = self.top.table(name, names_in(name, self._keys))

    def read(self, design: Design, words: Vocabulary, skipped: Collection[str] = ()) -> Design:
        """The design with the value of each key, but for those in the `skipped` tables."""
        for key in self._keys:
            above, _, name = key.path.rpartition(".")
            table = self.tables[above]
            if name not in table.raw or above in skipped:
                continue
            if table.raw[name] != "" and not key.applies.holds(self.top.raw):
                table.report(name, f"only {key.applies.noun} can use this", key.applies.remedy)
                continue
            with table.gathering():
                if (value := key.type.read(Entry(table, name, design, words))) is not None:
                    design = key.set(design, value)
                    self._given.append(key)
        return design

    def conflicts(self, design: Design) -> list[Problem]:
        """Those of the keys that were read. Several keys may share a check, which runs once."""
        checks = dict.fromkeys(key.check for key in self._given if key.check)
        return [problem for check in checks for problem in check(design)]
