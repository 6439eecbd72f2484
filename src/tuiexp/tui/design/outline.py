"""The whole form as rows: the template's seven parts, with each problem beside its field."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tuiexp.design.document import PARAMETER_TABLES, TUNE, Document, Place, get, listed, table
from tuiexp.design.keys import commands, program
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import Key, names_in
from tuiexp.design.keys.outputs import OUTPUTS
from tuiexp.design.keys.points import POINTS
from tuiexp.design.keys.scopes import runs_commands, runs_statements
from tuiexp.design.keys.trials import TRIALS
from tuiexp.design.model import BENCHMARKS, Design
from tuiexp.design.points import describe_plan, describe_point, fraction_of
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.design.strategy import strategy_of
from tuiexp.design.value_syntax import VALUE
from tuiexp.errors import InputError, Problem, match_name
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.text import counted, listing
from tuiexp.tui.design.conditions import with_condition_rows
from tuiexp.tui.design.inputs import input_rows
from tuiexp.tui.design.key_rows import key_row, key_rows, key_summary
from tuiexp.tui.design.parameters import parameter_rows
from tuiexp.tui.design.program import indicator_row, program_rows
from tuiexp.tui.design.row import FormRow, text_row
from tuiexp.tui.design.run_keys import WHERE_TO_RUN

SECTIONS = OPTIONS, DESIGN_POINTS, SHOWN, MORE = "Options", "Design points", "Outputs", "More"
_MEASURED, _VARIED = program.PROGRAM[0].group, program.PARAMETERS[0].group
_SECTION_OF_GROUP = {
    **dict.fromkeys((_MEASURED, _VARIED, TRIALS.group), ""),
    commands.TITLE: OPTIONS,
    POINTS[0].group: DESIGN_POINTS,
    OUTPUTS[0].group: SHOWN,
}
"""The keys of any other group are under More."""
_POINTS_SHOWN, _ALIASES_SHOWN = 64, 7
_OPTIONS = (
    "Untimed steps around the command, a shell, its input, environment and exit codes, and how its "
    "output is read, checked and kept."
)
_POINTS = (
    "Which combinations of levels are run. By default it is all of them. Open this to exclude "
    "some, vary a factor for one rival only, merge factors, or take a fraction, a Latin hypercube "
    "or a list."
)
_OUTPUTS = "Your hypotheses, and what is plotted, compared and reported."
_MORE = (
    "Seed and pairing, stopping rules, limits, checks, git revisions, traces, jobs or a cluster, "
    "timing, and variance reduction. None of them is needed."
)


def outline(
    document: Document, run_settings: Document, found: CheckedDesign, opened: Collection[str]
) -> list[FormRow]:
    """The form's rows. A closed section shows only the rows that have or may fix a problem."""
    entries = [("", row) for row in _program_part(document, found)]

    def add_section(header: FormRow | None, rows: Iterable[FormRow]) -> None:
        if header:
            entries.append(("", replace(header, opened=header.label in opened)))
            if header.label in opened or found.problems:
                inner = (replace(row, depth=header.depth + 1) for row in rows)
                entries.extend((header.label, row) for row in inner)

    def rows_in(section: str) -> Iterator[FormRow]:
        return _rows(_keys_in(section), document, found.design)

    if not runs_statements(document):  # whose one option stands beside them
        add_section(_options_row(document), rows_in(OPTIONS))
    entries += [("", row) for row in _parameter_part(document, found)]
    add_section(_points_row(found), rows_in(DESIGN_POINTS))
    add_section(_section_row(SHOWN, _outputs(found.design), _OUTPUTS), rows_in(SHOWN))
    add_section(_more_row(document, run_settings), _more_rows(document, run_settings, found.design))
    entries += [("", row) for row in _unknown_key_rows(document)]
    _attach([row for _, row in entries], found.problems)
    remedies = {key for one in found.problems for key in re.findall(r"'([\w.]+)'", one.remedy)}
    return [
        row
        for section, row in entries
        if section in ("", *opened) or row.problems or remedies.intersection(row.fields[:1])
    ]


def may_stop_early(design: Design) -> bool:
    """Whether its number of trials is only a cap."""
    return strategy_of(design).stops_early or bool(design.stop.seconds)


def section_of(row_key: object) -> str:
    """The section that holds the row with this key, if any does."""
    for key in (*all_keys(), *WHERE_TO_RUN):
        if isinstance(row_key, tuple) and row_key[: len(key.place)] == key.place:
            return _SECTION_OF_GROUP.get(key.group, MORE)
    return ""


def _keys_in(section: str) -> list[Key[Any]]:
    keys = (*all_keys(), *WHERE_TO_RUN)
    return [key for key in keys if _SECTION_OF_GROUP.get(key.group, MORE) == section]


def _rows(keys: Iterable[Key[Any]], document: Document, design: Design) -> Iterator[FormRow]:
    return (row for key in keys for row in key_rows(key, document, design))


def _further_rows(
    group: str, shown: Collection[str], document: Document, design: Design
) -> Iterator[FormRow]:
    """The rows of a group's keys, but for those whose rows are `shown` in a way of their own."""
    keys = [key for key in all_keys() if key.group == group and key.path not in shown]
    return _rows(keys, document, design)


def _program_part(document: Document, found: CheckedDesign) -> Iterator[FormRow]:
    question = key_row(program.QUESTION, document, depth=0)
    yield replace(question, placeholder="what you want to find out")
    *rows, last = program_rows(document, found.program)
    yield from rows
    yield replace(last, notes=found.program.remarks(found.design) if found.program else ())
    yield from input_rows(document, found)
    shown = ("question", "program", "command", "code", "make_input", "indicators", BENCHMARKS)
    yield from _further_rows(_MEASURED, shown, document, found.design)


def _parameter_part(document: Document, found: CheckedDesign) -> Iterator[FormRow]:
    design = found.design
    yield indicator_row(document, found.program)
    parameters = [*_revision_rows(document, design), *parameter_rows(document, found)]
    waiting = "" if parameters else "none" if found.program else "the program's parameters go here"
    yield FormRow(("factors",), "Factors", placeholder=waiting or "Levels", fields=("factors",))
    yield from with_condition_rows(parameters, document)
    yield from _further_rows(_VARIED, (*PARAMETER_TABLES, TUNE), document, design)
    further = [*_further_rows(TRIALS.group, [TRIALS.path], document, design)]
    if not table(document, TUNE) or any(problem.where == "trials" for problem in found.problems):
        aside = "at most" if may_stop_early(design) else "per point"
        yield replace(key_row(TRIALS, document, depth=0), aside=aside)
    elif further:  # a search's budget takes the place of Trials
        yield replace(further.pop(0), depth=0, aside="trials")
    yield from further


def _options_row(document: Document) -> FormRow | None:
    keys = _keys_in(OPTIONS)
    if not any(key.applies.holds(document) or key_summary(key, document) for key in keys):
        return None
    header = _section_row(OPTIONS, _summary(document, keys), _OPTIONS)
    header.depth, header.placeholder = 1, "set-up, shell, patterns, checking, kept output"
    if not runs_commands(document):
        header.placeholder = "a set-up that builds each revision"
    return header


def _more_row(document: Document, run_settings: Document) -> FormRow:
    chosen = _summary({**document, "run": table(run_settings, "run")}, _keys_in(MORE))
    header = _section_row(MORE, chosen, _MORE)
    return replace(header, placeholder="seed, stopping, limits, revisions, cluster")


def _more_rows(document: Document, run_settings: Document, design: Design) -> Iterator[FormRow]:
    keys = _keys_in(MORE)
    for title in dict.fromkeys(key.group for key in keys):
        source = run_settings if title == WHERE_TO_RUN[0].group else document
        if rows := [*_rows((key for key in keys if key.group == title), source, design)]:
            yield from (FormRow((title,), title), *rows)


def _revision_rows(document: Document, design: Design) -> Iterator[FormRow]:
    """The factor that `revisions` adds. Its problems show at the field under More."""
    if get(document, "revisions") is not None:
        yield replace(
            key_row(program.REVISIONS, document),
            key=(REVISION_FACTOR,),
            label=REVISION_FACTOR,
            role=design.roles.of(REVISION_FACTOR) or "",
            aside=counted(len(design.program.revisions), "level"),
            aside_is_count=True,
            fields=(),
        )


def _section_row(label: str, text: str, help: str) -> FormRow:
    return FormRow((label,), label, text, help, placeholder="the plot, the rivals and the report")


def _summary(document: Document, keys: Sequence[Key[Any]]) -> str:
    return "; ".join(filter(None, (key_summary(key, document) for key in keys)))


def _points_row(found: CheckedDesign) -> FormRow:
    header = _section_row(DESIGN_POINTS, "", _POINTS)
    header.fields, header.placeholder = ("points",), "every combination of levels"
    if not strategy_of(found.design).repeats_points:
        header.placeholder = "chosen by the search"
    elif found.points and found.program and (found.design.factors or not found.problems):
        with suppress(InputError):
            header.text = describe_plan(found.design)
            header.aside, header.aside_is_count = counted(len(found.points), "point"), True
            first = [describe_point(found.design, point) for point in found.points[:_POINTS_SHOWN]]
            if len(found.points) > _POINTS_SHOWN:
                first.append("...")
            aliases, parts = _alias_lines(found.design), [[_POINTS], first]
            header.notes = aliases[: _ALIASES_SHOWN + 1]
            if hidden := len(aliases) - len(header.notes):
                header.notes = [*header.notes, f"and {hidden} more: press ? on this row"]
                parts.insert(1, aliases)
            header.help = "\n\n".join(map("\n".join, parts))
    return header


def _alias_lines(design: Design) -> list[str]:
    fraction = fraction_of(design)
    groups = fraction.aliases(design.factor_names) if fraction else []
    return ["Effects that can't be told apart:", *map(" = ".join, groups)] if groups else []


def _outputs(design: Design) -> str:
    if not design.indicators:
        return ""
    plot = design.indicators[0]
    if not strategy_of(design).repeats_points:
        return f"the configuration with the best {plot}"
    if design.x:
        plot += f" against {design.x}"
    if design.series not in (None, design.rivals):
        plot += f", by {design.series}"
    if design.rivals not in (None, design.x):
        plot += f", comparing {design.rivals}"
    if design.hypotheses:
        plot = f"{listing([one.formula for one in design.hypotheses], 2)}; {plot}"
    views = design.outputs.views
    return f"{plot}; {counted(len(views), 'view')}" if views else plot


def _unknown_key_rows(document: Document) -> Iterator[FormRow]:
    """Keys that have no field, and tables that aren't tables, so that they can be removed."""
    keys = all_keys()
    known = names_in("", keys)
    places: list[Place] = [(name,) for name in document if not match_name(name, known)]
    with_fields = dict.fromkeys(key.path.partition(".")[0] for key in keys if "." in key.path)
    for name in (*PARAMETER_TABLES, TUNE, *with_fields):
        if listed(document, name) and not isinstance(get(document, name), dict):
            places.append((name,))
        elif name in with_fields:
            inner = names_in(name, keys)
            places += [(name, one) for one in table(document, name) if not match_name(one, inner)]
    for place in places:
        help = "The form has no field for this. Press D to remove it, or E to fix the file."
        row = text_row(document, place, ".".join(map(str, place)), VALUE, help)
        yield replace(row, key=("unknown", *place))


def _attach(rows: Sequence[FormRow], problems: Sequence[Problem]) -> None:
    """Give each problem to the row that names its field or, failing that, the table it is in."""
    unknown_rows = [row for row in rows if isinstance(row.key, tuple) and row.key[0] == "unknown"]
    owners: dict[str, FormRow] = {}
    for row in (*unknown_rows, *rows):
        for name in row.fields:
            owners.setdefault(name.casefold(), row)
    unfilled = {row.parameter: row for row in rows if row.needed and row.parameter}
    for problem in problems:
        if waiting := unfilled.get(problem.parameter):
            waiting.problems[:] = [problem]
            continue
        name = problem.where.casefold()
        while name and name not in owners:
            name = name.rpartition(".")[0]
        if name:
            owners[name].problems.append(problem)
        else:
            what = f"{problem.where}: {problem.what}".removeprefix(": ")
            owners["program"].problems.append(replace(problem, what=what))
