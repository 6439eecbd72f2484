"""The whole form as rows: the template's seven parts, with each problem beside its field."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tuiexp.design.file import PARAMETER_TABLES
from tuiexp.design.model import Design
from tuiexp.design.points import describe_plan, describe_point, fraction_of
from tuiexp.design.reading import KEYS
from tuiexp.design.revisions import REVISION_FACTOR
from tuiexp.design.strategy import strategy_of
from tuiexp.design.writing import Document
from tuiexp.errors import InputError, Problem, match_name
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.text import counted
from tuiexp.tui.design.document_paths import Place, get, listed, table
from tuiexp.tui.design.inputs import input_rows
from tuiexp.tui.design.parameters import parameter_rows, runs_commands
from tuiexp.tui.design.program import indicator_row, program_rows
from tuiexp.tui.design.row import FormRow, text_row
from tuiexp.tui.design.settings.more import MORE, REVISIONS, WHERE_TO_RUN
from tuiexp.tui.design.settings.options import COMMAND_OPTIONS
from tuiexp.tui.design.settings.outputs import OUTPUTS
from tuiexp.tui.design.settings.points import POINTS
from tuiexp.tui.design.settings.setting import Setting
from tuiexp.tui.design.tuning import TUNE, budget_rows
from tuiexp.tui.design.value_syntax import NUMBER, TEXT, VALUE

SECTIONS = ("Options", "Design points", "Outputs", "More")
_MORE_FIELDS = tuple(field for fields in MORE.values() for field in fields)
_POINTS_SHOWN, _ALIASES_SHOWN = 64, 7
_QUESTION = (
    "What you want to find out, in your own words. It heads the analyses and the report. "
    "It may be left empty."
)
_TRIALS = (
    "Trials at each design point. Start with a small pilot: a finished run can be extended, "
    "and its analysis says how many are needed."
)
_OPTIONS = (
    "Untimed steps around the command, a shell, its input, environment and exit codes, and how its "
    "output is read, checked and kept."
)
_POINTS = (
    "Which combinations of levels are run. By default it is all of them. Open this to exclude "
    "some, merge factors, or take a fraction, a Latin hypercube or a list."
)
_OUTPUTS = "What is plotted, compared and reported. Keys change the plot during a run, too."
_MORE = (
    "Seed and pairing, stopping rules, limits, checks, git revisions, traces, jobs or a cluster, "
    "timing, and variance reduction. None of them is needed."
)


def outline(
    document: Document, run_settings: Document, found: CheckedDesign, opened: Collection[str]
) -> list[FormRow]:
    """The form's rows. A closed section shows only the rows that have or may fix a problem."""
    design = found.design
    entries: list[tuple[str, FormRow]] = []

    def add(rows: Iterable[FormRow], section: str = "") -> None:
        entries.extend((section, row) for row in rows)

    def add_section(header: FormRow, fields: Sequence[Setting]) -> None:
        header.opened = header.label in opened
        add([header])
        if header.opened or found.problems:
            rows = (row for field in fields for row in field.rows(document, design))
            add((replace(row, depth=header.depth + 1) for row in rows), header.label)

    question = text_row(document, ("question",), "Question", TEXT, _QUESTION)
    add([replace(question, placeholder="what you want to find out")])
    add(program_rows(document, found.program))
    entries[-1][1].notes = found.program.remarks(design) if found.program else ()
    add(input_rows(document, found))
    if any(field.applies(document) or field.summary(document) for field in COMMAND_OPTIONS):
        header = _section_row("Options", _summary(document, COMMAND_OPTIONS), _OPTIONS)
        header.depth, header.placeholder = 1, "set-up, shell, patterns, checking, kept output"
        if not runs_commands(document):
            header.placeholder = "a set-up that builds each revision"
        add_section(header, COMMAND_OPTIONS)
    add([indicator_row(document, found.program)])
    parameters = [*_revision_rows(document, design), *parameter_rows(document, found)]
    waiting = "" if parameters else "none" if found.program else "the program's parameters go here"
    add([FormRow(("factors",), "Factors", placeholder=waiting or "Levels", fields=("factors",))])
    add(parameters)
    trials = text_row(document, ("trials",), "Trials", NUMBER, _TRIALS)
    if not table(document, TUNE) or any(problem.where == "trials" for problem in found.problems):
        aside = "at most" if may_stop_early(design) else "per point"
        add([replace(trials, placeholder=str(Design.trials), aside=aside)])
    add(budget_rows(document))
    add_section(_points_row(found), POINTS)
    add_section(_section_row("Outputs", _outputs(design), _OUTPUTS), OUTPUTS)

    chosen = _summary({**document, "run": table(run_settings, "run")}, _MORE_FIELDS)
    header = _section_row("More", chosen, _MORE)
    add(
        [
            replace(
                header,
                placeholder="seed, stopping, limits, revisions, cluster",
                opened="More" in opened,
            )
        ]
    )
    for title, fields in MORE.items() if "More" in opened or found.problems else ():
        source = run_settings if fields is WHERE_TO_RUN else document
        add([FormRow((title,), title, depth=1)], "More")
        rows = [row for field in fields for row in field.rows(source, design)]
        add(rows, "More")
    add(_unknown_key_rows(document))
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


def section_of(key: object) -> str:
    """The section that holds the row with this key, if any does."""
    groups = (COMMAND_OPTIONS, POINTS, OUTPUTS, _MORE_FIELDS)
    for section, fields in zip(SECTIONS, groups, strict=True):
        if isinstance(key, tuple) and any(key[: len(f.place)] == f.place for f in fields):
            return section
    return ""


def _revision_rows(document: Document, design: Design) -> Iterator[FormRow]:
    """The factor that `revisions` adds. Its problems show at the field under More."""
    if get(document, "revisions") is not None:
        yield replace(
            next(REVISIONS.rows(document, design)),
            key=(REVISION_FACTOR,),
            label=REVISION_FACTOR,
            role=design.roles.of(REVISION_FACTOR) or "",
            aside=counted(len(design.program.revisions), "level"),
            aside_is_count=True,
            fields=(),
        )


def _section_row(label: str, text: str, help: str) -> FormRow:
    return FormRow((label,), label, text, help, placeholder="the plot, the rivals and the report")


def _summary(document: Document, fields: Sequence[Setting]) -> str:
    return "; ".join(filter(None, (field.summary(document) for field in fields)))


def _points_row(found: CheckedDesign) -> FormRow:
    header = _section_row("Design points", "", _POINTS)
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
    views = design.outputs.views
    return f"{plot}; {counted(len(views), 'view')}" if views else plot


def _unknown_key_rows(document: Document) -> Iterator[FormRow]:
    """Keys that have no field, and tables that aren't tables, so that they can be removed."""
    places: list[Place] = [(key,) for key in document if not match_name(key, KEYS)]
    known = [field.key for field in (*POINTS, *OUTPUTS, *_MORE_FIELDS)]
    with_fields = dict.fromkeys(key.partition(".")[0] for key in known if "." in key)
    del with_fields["run"]  # it is no part of a design
    for name in (*PARAMETER_TABLES, TUNE, *with_fields):
        if listed(document, name) and not isinstance(get(document, name), dict):
            places.append((name,))
        elif name in with_fields:
            keys = table(document, name)
            places += [(name, key) for key in keys if not match_name(f"{name}.{key}", known)]
    for place in places:
        help = "The form has no field for this. Press x to remove it, or e to fix the file."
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
