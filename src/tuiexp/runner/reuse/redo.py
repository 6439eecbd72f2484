"""The condition that chooses trials to run again, although they could be reused."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.attributes import attribute_values
from tuiexp.design.expression import Expression
from tuiexp.design.model import ABSENT, Design, Point, Value
from tuiexp.design.status import STATUS_WORDS
from tuiexp.options import option

_STATUS = "status"


def redo_table(design: Design, points: Sequence[Point], condition: str) -> NDArray[np.bool_]:
    """For each point and status, whether the condition holds. An empty one never does.

    It may name factors, attributes, fixed parameters and the status.
    """
    if not condition.strip():
        return np.zeros((len(points), len(STATUS_WORDS)), bool)
    described = (value for one in design.attributes.values() for value in one.values.values())
    words = [*design.words, *{value for value in described if isinstance(value, str)}]
    known = [*design.factor_names, *design.attributes, *design.fixed, _STATUS]
    holds = Expression(condition, option("redo"), known, words=[*words, *STATUS_WORDS])
    names = sorted(holds.names - {_STATUS})

    @cache
    def by_status(*values: Value | None) -> list[bool]:
        operands = {
            name: value if value is None or isinstance(value, str) else float(value)
            for name, value in zip(names, values, strict=True)
        }
        return [bool(holds({**operands, _STATUS: word})) for word in STATUS_WORDS]

    uses_attributes = not holds.names.isdisjoint(design.attributes)
    table = []
    for point in points:
        levels = zip(design.factor_names, point, strict=True)
        values = {**design.fixed, **{n: None if level == ABSENT else level for n, level in levels}}
        values |= attribute_values(design, point) if uses_attributes else {}
        table.append(by_status(*map(values.get, names)))
    return np.array(table, bool).reshape(len(points), len(STATUS_WORDS))
