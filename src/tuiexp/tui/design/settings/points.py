"""The fields under Design points."""

from tuiexp.tui.design.settings.setting import Setting, flag
from tuiexp.tui.design.value_syntax import LEVELS, POINT, TEXT

POINTS = (
    Setting(
        "points.exclude",
        "Exclude",
        'Points where this holds are left out: algorithm == "bubble" and n > 10000',
        TEXT,
        "add a condition",
        "list",
    ),
    Setting(
        "points.merge",
        "Merge",
        "Factors whose levels move together, first with first: n, m. They need equally many.",
        LEVELS,
        "add a group of factors",
        "list",
    ),
    Setting(
        "points.fraction",
        "Fraction",
        "How many times to halve a design of two-level factors: 1 runs half of the points, 2 a "
        "quarter. Effects that are aliased can't be told apart.",
    ),
    Setting(
        "points.latin",
        "Hypercube",
        "The number of points of a Latin hypercube, spread evenly over each factor's levels. "
        "A range such as 0.0..1.0 then needs no step.",
    ),
    flag(
        "points.cross",
        "Every instance",
        "Run each point of a fraction or a hypercube on every instance. With no, the instances "
        "are spread over the points like any other factor.",
        "yes",
    ),
    Setting(
        "points.list",
        "Listed points",
        "Run these points alone. Each gives a level of every factor: n = 10, m = 500",
        POINT,
        "add a point",
        "list",
    ),
)
