"""Upgrading what earlier releases stored. This is the only module that knows their formats.

There is one step from each format to the next. The steps run in memory when a folder is opened,
so the rest of tuiexp sees only today's format.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from tuiexp.design.document import Document, listed, table
from tuiexp.design.indicator import CPU_TIME, MAX_RSS, PEAK_MEMORY, WALL_TIME, infer_indicator
from tuiexp.design.keys.catalogue import top_level_names
from tuiexp.design.levels.ranges import starts_with_suffix
from tuiexp.design.levels.typed_text import (
    Item,
    in_quotes,
    is_decimal,
    items_of,
    typed_value,
    typed_values,
)
from tuiexp.design.model import COMMAND_FACTOR, Design, Factor, Roles, Value
from tuiexp.design.noise import read_distribution
from tuiexp.design.roles import assign_roles, holds_files, names_rivals
from tuiexp.design.strategy import strategy_of
from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, input_error
from tuiexp.store.file_record import Dependency

FORMAT = 3
MEASURED_DIFFERENTLY = "measured_differently"
"""The key of environment.toml that says why today's trials would not match the run's own."""


class Upgrade:
    """The steps from a stored design's format to today's. Each method gives one upgraded part."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._stored = stored
        # A design that was written by hand has no format.
        format = TomlFields(stored, [], known=top_level_names()).whole("format", 1) or FORMAT
        if format > FORMAT:
            what = f"this is format {format}, written by a newer tuiexp"
            raise input_error("format", f"{what}; this one reads up to {FORMAT}", "Upgrade tuiexp.")
        self._steps = [_FromFormat1(), _FromFormat2()][format - 1 :]

    @property
    def needed(self) -> bool:
        return bool(self._steps)

    def document(self) -> Document:
        """The contents of design.toml."""
        document = dict(self._stored)
        for step in self._steps:
            document = {**step.document(document), "format": FORMAT}
        return document

    def roles(self, design: Design, saved: Roles | None) -> Roles | None:
        """The contents of roles.toml."""
        for step in self._steps:
            saved = step.roles(design, saved)
        return saved

    def environment(self, design: Design, facts: Document) -> Document:
        """The contents of environment.toml."""
        if not facts:
            return facts
        hashes = facts.get("hashes", {})
        if hashes.get("design") == _document_hash(self._stored):  # so nobody has edited it
            facts = {**facts, "hashes": {**hashes, "design": design_hash(design)}}
        changes = filter(None, (step.measured_differently(design) for step in self._steps))
        return {MEASURED_DIFFERENTLY: change, **facts} if (change := next(changes, "")) else facts


def unobserved_dependencies(design: Design, facts: Mapping[str, Any]) -> list[Dependency]:
    """What is known of the files of a run without a files.csv.

    Formats 1 and 2 hashed those that the design seemed to name, without saying for which points.
    Any other file that is newer than the run may have been used, and may have changed.
    """
    found = [Dependency(name, "output") for name in facts.get("changed_during_run", ())]
    found += [Dependency(name, "contents", one, 0) for name, one in facts.get("files", {}).items()]
    if design.runs_users_code:
        started = facts.get("started")
        since = int(started.timestamp() + 1) * 10**9 if isinstance(started, datetime) else 1
        found.append(Dependency(".", "unwatched", str(since), certain=False))
        found.append(Dependency(".", "untraced", certain=False))
    return found + [Dependency(one.commit, "build") for one in design.program.revisions]


def design_hash(design: Design) -> str:
    """The hash of the parts of a design that decide what is measured."""
    return _document_hash(to_document(design))


def _document_hash(document: Mapping[str, Any]) -> str:
    ignored = (
        "format",
        "hypotheses",
        "outputs",
        "units",
        "directory",
        "attributes",
        "figures",
        "filled_in",
    )
    deciding = {key: value for key, value in document.items() if key not in ignored}
    text = json.dumps({**deciding, "question": "", "trials": 1}, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


class _Step:
    """What changed from one format to the next."""

    def document(self, document: Document) -> Document:
        return document

    def roles(self, design: Design, saved: Roles | None) -> Roles | None:
        return saved

    def measured_differently(self, design: Design) -> str | None:
        """Why new trials would not match those that the older release ran, as a clause."""
        return None


class _FromFormat2(_Step):
    """From version 0.2.0 to 0.3.0."""

    def document(self, document: Document) -> Document:
        return {"filled_in": _likely_defaults(document), **document}

    def measured_differently(self, design: Design) -> str | None:
        if design.tuned:
            return "its search followed the ranks of the trials, and now follows their score"
        if design.indicators[:1] == (MAX_RSS.name,):
            return "its max_rss is that of one process, and now counts all of a trial's"
        if design.function and design.timing.timed:
            return "it timed some calls once and others in a loop, and now all are timed alike"
        if strategy_of(design).needs_direction and not design.outputs.better:
            name = design.indicators[0]
            first = infer_indicator(name, design.units.get(name, ""))
            if first.better == "higher" and first.kind == "count":
                return f"it sought the lowest {name}, and higher is now taken as better"
        return None


class _FromFormat1(_Step):
    """From version 0.1.0 to 0.2.0."""

    def document(self, document: Document) -> Document:
        upgraded = dict(document)
        if isinstance(factors := document.get("factors"), dict):
            upgraded["factors"] = {
                name: _levels(raw) if isinstance(raw, str) and name != COMMAND_FACTOR else raw
                for name, raw in factors.items()
            }
        if isinstance(noise := document.get("noise"), dict):
            upgraded["noise"] = {name: _without_patterns(raw) for name, raw in noise.items()}
        if isinstance(plan := document.get("points"), dict) and plan.keys() & {"fraction", "latin"}:
            # The instances were spread over the configurations, like any other factor.
            upgraded["points"] = {"cross": False, **plan}
        return upgraded

    def roles(self, design: Design, saved: Roles | None) -> Roles:
        """The rivals that version 0.1.0 chose. It kept no file of roles."""
        x = _x_axis(design)

        def unlikeliness(factor: Factor) -> tuple[bool | int, ...]:
            kind = holds_files(factor), not names_rivals(factor), factor.numeric
            return *kind, factor.name == x, len(factor.levels)

        rivals = design.outputs.compare or design.outputs.series
        if not rivals and design.varied:
            rivals = min(design.varied, key=unlikeliness).name
        if (
            rivals
            and rivals == x
            and not (design.checks.agree or design.other_keys.get("stop.decided"))
        ):
            factor = design.factor(rivals)
            if factor.numeric and len(factor.levels) > 3:
                rivals = None  # sizes along the x axis got no verdict
        return Roles((rivals,) if rivals else (), assign_roles(design).instances)

    def measured_differently(self, design: Design) -> str | None:
        if design.program.command:
            needed = {*design.indicators, design.checks.agree} - {None}
            if needed <= {WALL_TIME.name, CPU_TIME.name, MAX_RSS.name}:
                return "its output went to /dev/null, for which many programs skip work"
        elif design.timing.timed:
            return "its trials were timed in one shared process, and each now gets its own"
        elif design.function and {MAX_RSS.name, PEAK_MEMORY.name} & {*design.indicators}:
            return "its memory is what the function returned, and is now measured"
        return None


def _likely_defaults(document: Document) -> Document:
    """The values that format 2 would have filled in. It didn't record which were the user's."""
    units = table(document, "units")
    names = map(str, listed(document, "indicators"))
    times = [infer_indicator(name, str(units.get(name, ""))).timed for name in names]
    timed = document.get("timed")
    usual: Document = {"paired": True, "exit_codes": [0], "warmup": int(bool(timed))}
    if not document.get("trace"):
        # Checking added times to the indicators of a timed design, but never as the first.
        usual["timed"] = any(times[:1] if timed else times)
    return {key: value for key, value in usual.items() if document.get(key) == value}


def _levels(line: str) -> str | list[Value]:
    """The line, or the levels that it stood for in format 1 if it now means others.

    There, `1k..16M x4` was one word, and `12345e2` and `3.10` were always numbers.
    """
    items = [
        Item(item.text, quoted=True) if starts_with_suffix(item.text) else item
        for item in items_of(line)
    ]
    values = list(map(_value, items))
    if items == items_of(line) and repr(values) == repr(typed_values(items)):
        return line
    if not any(item.expands for item in items):
        return values
    return ", ".join(
        in_quotes(item.text) if item.quoted else str(value) if type(value) is float else item.text
        for item, value in zip(items, values, strict=True)
    )


def _value(item: Item) -> Value:
    if item.quoted:
        return item.text
    return float(item.text) if is_decimal(item.text) else typed_value(item.text)


def _without_patterns(raw: object) -> object:
    """A format-1 distribution, with any choices that would now be file patterns kept as text."""
    if isinstance(raw, str) and {"*", "?"} & {*raw} and ":" not in raw:
        with suppress(InputError):  # reading the design reports it
            return list(read_distribution(raw, "noise").choices)
    return raw


def _x_axis(design: Design) -> str | None:
    """The factor that format 1 put along the x axis."""
    if design.outputs.x or not design.varied:
        return design.outputs.x
    files = [factor for factor in design.varied if holds_files(factor)]
    if files and all(not f.numeric or len(f.levels) <= 4 for f in design.varied):
        return files[0].name
    return max(design.varied, key=lambda f: (f.numeric, not names_rivals(f), len(f.levels))).name
