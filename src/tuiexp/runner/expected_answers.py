"""Checking each trial's answer against the attribute that holds the right one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tuiexp.design.attributes import attribute_values
from tuiexp.design.keys.limits import TOLERANCE
from tuiexp.design.model import Design, Point
from tuiexp.design.status import FAILED, OK, WRONG
from tuiexp.errors import match_name
from tuiexp.harness.answers import Tolerance, as_answer, same_answer
from tuiexp.runner.text_values import has_value
from tuiexp.runner.workers.task import TaskResult

_NO_ANSWER = ("unknown", "?")


def expected_answers(design: Design, point: Point) -> dict[str, str]:
    """The right answers at a point, by indicator. One that is not known is left out."""
    values, answers = attribute_values(design, point), {}
    for indicator, attribute in design.checks.expected.items():
        name = match_name(attribute, design.attributes)
        if name in values and (answer := as_answer(values[name])).casefold() not in _NO_ANSWER:
            answers[indicator] = answer
    return answers


def with_wrong_answers(design: Design, points: Sequence[Point], result: TaskResult) -> TaskResult:
    """The result with the status `wrong` for each trial that gave another answer than expected."""
    if not design.checks.expected:
        return result
    rows, messages = result.rows, dict(result.messages)
    status, tolerance = rows.status.copy(), TOLERANCE.get(design)
    expected = {p: expected_answers(design, points[p]) for p in np.unique(rows.point).tolist()}
    for name in design.checks.expected:
        values = rows.columns[name]
        for row in np.flatnonzero((status == OK) & has_value(values)).tolist():
            own = expected[rows.point.item(row)]
            if ending := _judge(name, as_answer(values[row]), own, tolerance):
                status[row], messages[row] = ending
    return replace(result, rows=replace(rows, status=status), messages=messages)


def _judge(
    name: str, given: str, expected: Mapping[str, str], tolerance: Tolerance | None
) -> tuple[int, str] | None:
    if given.casefold() in _NO_ANSWER:
        return FAILED, f"it gave up: '{name}' is {given}"
    if name not in expected or same_answer(given.casefold(), expected[name].casefold(), tolerance):
        return None
    return WRONG, f"'{name}' is {given}, and {expected[name]} was expected"
