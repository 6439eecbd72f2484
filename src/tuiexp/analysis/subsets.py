"""The option `by`: a view's answers for each value of an attribute or factor, joined into one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.where import apply_where, narrowed
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.request import Request
from tuiexp.comparison.rivals import level_name
from tuiexp.design.attributes import with_attributes
from tuiexp.design.model import ABSENT, Value
from tuiexp.errors import InputError, input_error, match_name, require_name
from tuiexp.options import option
from tuiexp.store.headings import factor_heading
from tuiexp.store.trials import Trials
from tuiexp.text import label, listing

MAX_SUBSETS = 200
_MOST_SENTENCES = 6
_VALUE = "\0subset"
"""The key under which a row keeps its subset's value. No field has this name."""


def subset_name(trials: Trials, request: Request) -> str:
    """The attribute or factor that the request splits the trials by."""
    design, where = trials.design, option("by")
    known = [*design.attributes, *design.factor_names]
    name = require_name(request.by or "", known, where, "attribute or factor")
    for other, word in (("factor", request.factor), ("along", request.along)):
        if match_name(word or "", known) == name:
            what = f"{name} has one value in each subset, so {option(other)} can't use it too"
            raise input_error(where, what, "Keep one of the two.")
    return name


def answers_by(
    name: str, answer: Callable[[Trials, Request], Answer], trials: Trials, request: Request
) -> dict[Value, Answer | InputError]:
    """The answer for each value, or why there is none. It raises if no value has one."""
    trials, request = apply_where(trials, request.where)[0], replace(request, where=None)
    design, points = with_attributes(trials.design, trials.points, [name])
    place = design.factor_names.index(name)
    members: dict[Value, list[int]] = {level: [] for level in design.factor(name).levels}
    if len(members) > MAX_SUBSETS:
        what = f"{name} has {len(members):,} values, and the limit is {MAX_SUBSETS}"
        remedy = f"Choose some with {option('where')}, or plot it with {option('along')}."
        raise input_error(option("by"), what, remedy)
    for index, point in enumerate(points):
        members[point[place]].append(index)
    found: dict[Value, Answer | InputError] = {}
    for value, own in members.items():
        try:
            if own and value != ABSENT:
                found[value] = answer(narrowed(trials, np.array(own)), request)
        except InputError as error:
            found[value] = error
    errors = [one for one in found.values() if isinstance(one, InputError)]
    if len(errors) == len(found):
        raise errors[0]
    return found


def joined_answer(name: str, found: Mapping[Value, Answer | InputError]) -> Answer:
    """One answer, whose tables have each value's rows in turn."""
    answers = {value: one for value, one in found.items() if isinstance(one, Answer)}
    named = {level_name(name, value): one for value, one in answers.items()}
    sentences = [f"{subset}: {one.sentence}" for subset, one in named.items()]
    if (more := len(sentences) - _MOST_SENTENCES) > 0:
        sentences[_MOST_SENTENCES:] = [f"The table has {more:,} more."]
    more_tables: dict[str, dict[Value, Table]] = {}
    for value, one in answers.items():
        for table in one.more_tables:
            more_tables.setdefault(table.title, {})[value] = table
    notes = _with_subsets({subset: one.notes for subset, one in named.items()})
    notes += [
        f"{level_name(name, value)} is left out: {error.problems[0].what.rstrip('.')}."
        for value, error in found.items()
        if isinstance(error, InputError)
    ]
    methods = _with_subsets({subset: [one.method] for subset, one in named.items()})
    return Answer(
        " ".join(sentences),
        f"Each {name} is analysed by itself, with no adjustment for how many there are. "
        + ". ".join(methods[:_MOST_SENTENCES]),
        _joined_table(name, {value: one.table for value, one in answers.items()}),
        tuple(replace(plot, subset=subset) for subset, one in named.items() for plot in one.plots),
        tuple(notes),
        tuple(_joined_table(name, parts) for parts in more_tables.values()),
        lambda: [f"{subset}: {text}" for subset, one in named.items() for text in one.regressions],
        lambda: [
            f"{subset}: {text}" for subset, one in named.items() for text in one.find_doubts()
        ],
    )


def _with_subsets(texts: Mapping[str, Sequence[str]]) -> list[str]:
    """Each text once. One that holds for only some subsets names them."""
    holders: dict[str, list[str]] = {}
    for subset, own in texts.items():
        for text in own:
            holders.setdefault(text, []).append(subset)
    return [
        text if len(subsets) == len(texts) else f"{listing(subsets)}: {text}"
        for text, subsets in holders.items()
    ]


def _joined_table(name: str, parts: Mapping[Value, Table]) -> Table:
    fields = dict.fromkeys(field for table in parts.values() for field in table.fields)
    # A factor of this name is among the fields already, with its one level in each subset.
    heading, own = factor_heading(name, fields), f"factor_{name}"
    if own not in fields and all(
        row.get(name, value) == value for value, table in parts.items() for row in table.rows
    ):
        heading = name
    rows = [
        dict.fromkeys(fields) | {**row, heading: value, _VALUE: label(value)}
        for value, table in parts.items()
        for row in table.rows
    ]
    return Table(
        tuple(dict.fromkeys((heading, *fields))),
        rows,
        (tables.words(name, heading), *map(_joined_column, _matched_columns(parts))),
        next(iter(parts.values())).title,
        subset_field=heading,
    )


def _matched_columns(parts: Mapping[Value, Table]) -> list[dict[str, Column]]:
    """The subsets' columns, matched by title. One that some lack stays beside its neighbour."""
    order: list[tuple[str, int]] = []
    matched: dict[tuple[str, int], dict[str, Column]] = {}
    for value, table in parts.items():
        titles, place = list[str](), 0
        for column in table.columns:
            key = column.title, titles.count(column.title)
            titles.append(column.title)
            if key not in matched:
                order.insert(place, key)
            place = order.index(key) + 1
            matched.setdefault(key, {})[label(value)] = column
    return [matched[key] for key in order]


def _joined_column(own: Mapping[str, Column]) -> Column:
    """Each subset's cells come from its own column, or are empty if it has no such value."""
    first = next(iter(own.values()))

    def show(row: Row) -> str:
        if row[_VALUE] in own:
            return own[row[_VALUE]].show(row)
        return first.show(row) if first.plain and first.plain[0] in row else ""

    def brief(row: Row) -> str:
        column = own.get(row[_VALUE])
        return column.brief(row) if column and column.brief else show(row)

    def is_best(row: Row) -> bool:
        column = own.get(row[_VALUE])
        return bool(column and column.is_best and column.is_best(row))

    plain = first.plain if all(column.plain == first.plain for column in own.values()) else None
    return replace(first, show=show, brief=brief, is_best=is_best, plain=plain)
