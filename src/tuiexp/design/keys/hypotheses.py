"""The key [[hypotheses]]."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tuiexp.design.hypotheses import FORMS, Subject, read_expectation
from tuiexp.design.keys.key import Key
from tuiexp.design.keys.outputs import OUTPUTS
from tuiexp.design.keys.types import Entry, ValueType
from tuiexp.design.model import Design
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.design.points import design_points
from tuiexp.design.strategy import strategy_of
from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.value_syntax import COMMAND, ValueSyntax, inline
from tuiexp.errors import InputError, Problem, input_error

MAX_HYPOTHESES = 100
_FIELDS = ("claim", "expect", "where", "indicator")
_TEXT = r"""(?:"[^"]*"|'[^']*'|`[^`]*`|[^"'`#])*?"""
_LINE = re.compile(
    rf"(?P<expect>{_TEXT})(?: for (?P<indicator>\S+))?(?: where (?P<where>{_TEXT}))?"
    r"(?:#(?P<claim>.*))?"
)


def _parse_line(text: str) -> object:
    """An entry that is typed as `a < b for cost where n > 9 # in words`."""
    if text.startswith("{") or not (found := _LINE.fullmatch(text.replace(" #", "#", 1))):
        return COMMAND.parse(text)
    return {name: found[name].strip() for name in _FIELDS if found[name]}


def _show_line(raw: object) -> str:
    if isinstance(raw, dict) and "expect" in raw:
        own = {name: str(value) for name, value in raw.items() if name in _FIELDS}
        line = Hypothesis(own["expect"], own.get("where", ""), own.get("indicator", "")).formula
        line += f" # {own['claim']}" if "claim" in own else ""
        return line if _parse_line(line) == raw else inline(raw)
    return COMMAND.show(raw)


def _read(entry: Entry) -> tuple[Hypothesis, ...]:
    entries = entry.raw if isinstance(entry.raw, list) else [entry.raw]
    if len(entries) > MAX_HYPOTHESES:
        raise input_error(entry.where, f"there are over {MAX_HYPOTHESES}", "State fewer.")
    found = []
    for number, raw in enumerate(entries, 1):
        with entry.table.gathering():
            found.append(typed_hypothesis(raw, place(number)))
    return tuple(found)


def typed_hypothesis(raw: object, at: str) -> Hypothesis:
    """A hypothesis from its TOML table, or from its one line."""
    raw = _parse_line(raw) if isinstance(raw, str) else raw
    problems: list[Problem] = []
    fields = TomlFields(raw if isinstance(raw, dict) else {}, problems, known=_FIELDS)
    claim, expect, where, indicator = ((fields.text(name) or "").strip() for name in _FIELDS)
    if problems:
        first = problems[0]
        raise input_error(at, f"{first.where}: {first.what}", first.remedy)
    if not expect:
        raise input_error(at, "it needs the key expect", f"Write {FORMS}.")
    read_expectation(expect, at)
    return Hypothesis(expect, where, indicator, claim)


def _write(hypotheses: tuple[Hypothesis, ...]) -> list[dict[str, str]]:
    return [{name: getattr(h, name) for name in _FIELDS if getattr(h, name)} for h in hypotheses]


def place(number: int) -> str:
    """Where a problem with a design's hypothesis is, counting from 1."""
    return f"hypotheses.{number}"


def _problems(design: Design) -> Iterator[Problem]:
    strategy = strategy_of(design)
    if design.hypotheses and (strategy.skips_points or not strategy.repeats_points):
        what = "a search chooses its points by their results, so it can't test a hypothesis"
        yield Problem("hypotheses", what, "State it in a design that runs what the search finds.")
    elif design.indicators and not design.attribute_files:  # which a condition may name
        try:
            points = design_points(design)
        except InputError:
            return
        for number, hypothesis in enumerate(design.hypotheses, 1):
            try:
                Subject(hypothesis, design, points, place(number))
            except InputError as error:
                yield from error.problems


def with_testable_hypotheses(design: Design) -> Design:
    """The design without the hypotheses that its points or indicators can't test."""
    alone = ((one, replace(design, hypotheses=(one,))) for one in design.hypotheses)
    return replace(design, hypotheses=tuple(one for one, own in alone if not any(_problems(own))))


HYPOTHESES: Key[tuple[Hypothesis, ...]] = Key(
    "hypotheses",
    ValueType(_read, ValueSyntax(_show_line, _parse_line), "list", _write),
    "Hypotheses",
    f"What you expect, for the run to support or refute: {FORMS}. On a line, `for INDICATOR`, "
    "`where CONDITION` and `# your words` may follow.",
    default=(),
    unset="add what you expect",
    example=[{"expect": "new < 0.95 * old", "where": "n > 1000"}],
    manual="write-up.md#hypotheses",
    group=OUTPUTS[0].group,
    check=_problems,
    field="hypotheses",
    changes_trials=False,
)
