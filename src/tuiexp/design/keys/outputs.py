"""The keys that say how results are shown and judged. They change no trial."""

from collections.abc import Iterator

from tuiexp.design.figure_tables import read_figures
from tuiexp.design.figures import EVERY_PLOT, FIGURE_KEYS
from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.types import (
    FACTOR,
    INDICATOR,
    Entry,
    Names,
    ValueType,
    choices,
    flag,
    number,
    one_of,
    read_apart,
    some_of,
    table_of,
)
from tuiexp.design.margin import read_margin
from tuiexp.design.model import Design
from tuiexp.design.score_name import read_score_name
from tuiexp.design.value_syntax import AMOUNT, COMMAND, LEVELS, POINT, ValueSyntax
from tuiexp.errors import Problem

_DIRECTION = choices("direction", "lower", "higher")
_DIRECTIONS = ValueSyntax(lambda raw: raw if type(raw) is str else POINT.show(raw), POINT.parse)
"""A word, or pairs such as quality = higher."""


def _read_views(entry: Entry) -> tuple[str, ...]:
    """Any words. The views are declared in a higher layer, which checks their names."""
    return tuple(dict.fromkeys(word.strip().casefold() for word in entry.table.texts(entry.name)))


def _read_margin(entry: Entry) -> object:
    """The margin stays as it was written, once it is known to be one."""
    read_margin(entry.raw, entry.where)
    return entry.raw


def _read_better(entry: Entry) -> object:
    direction = one_of(_DIRECTION)
    each = table_of(direction, Names("indicator", lambda design: design.indicators))
    return (each if isinstance(entry.raw, dict) else direction).read(entry)


def _read_score(entry: Entry) -> str | None:
    word = entry.table.text(entry.name)
    return read_score_name(word, entry.where) if word else None


def _role_conflicts(design: Design) -> Iterator[Problem]:
    if design.outputs.instances == design.outputs.compare:
        what = "one factor can't be both the rivals and the instances"
        yield Problem("outputs.instances", what, "Keep one of the two.")


OUTPUTS = grouped(
    "Outputs",
    Key(
        "outputs.compare",
        one_of(FACTOR),
        "Rivals",
        "The factor whose levels are compared with each other. Merged factors count as one.",
        manual="designs.md#roles",
        in_use=lambda design: design.rivals,
    ),
    Key(
        "outputs.instances",
        one_of(FACTOR),
        "Instances",
        "The factor whose levels are a sample of problems, such as input files. Verdicts "
        "generalise over them.",
        manual="designs.md#roles",
        check=_role_conflicts,
        in_use=lambda design: design.roles.instances,
    ),
    Key(
        "outputs.x",
        one_of(FACTOR),
        "X axis",
        "The factor along the x axis.",
        manual="designs.md#roles",
        in_use=lambda design: design.x,
    ),
    Key(
        "outputs.series",
        one_of(FACTOR),
        "Series",
        "The factor that tells the curves apart. By default it is the rivals.",
        in_use=lambda design: design.series,
    ),
    Key(
        "attributes",
        read_apart(COMMAND, "table"),
        "Attributes",
        "A factor, and a pattern or a CSV file that describes its levels. Analyses can then go by "
        "family, or along n.",
        unset="add factor = pattern or CSV file",
        example={"file": "inst/{family}/r{n}_*.cnf"},
        manual="designs.md#attributes",
    ),
    Key(
        "outputs.better",
        ValueType(_read_better, _DIRECTIONS, "one", choices=_DIRECTION.among),
        "Better",
        "Whether a `lower` or a `higher` value of the first indicator is better, or a table that "
        "says so for each. Where that is not known, no rival is called the best.",
        unset="as the indicator's name says",
        example={"size": "lower", "nodes": "higher"},
        manual="methods.md#which-way-is-better",
    ),
    Key(
        "outputs.score",
        ValueType(_read_score),
        "Score",
        "What ranks the rivals: `par10`, `par2` or another penalty, `mean`, `geomean`, `solved` or "
        "`rank`.",
        unset="par10 under a time limit; otherwise mean",
        example="rank",
        manual="methods.md#the-score",
    ),
    Key(
        "outputs.exact",
        some_of(INDICATOR),
        "Exact",
        "The counts that can't vary between the trials of a point. Two trials then decide a "
        "comparison.",
        manual="methods.md#counts-that-repeat",
    ),
    Key(
        "outputs.views",
        ValueType(_read_views, LEVELS, "some"),
        "Report",
        "The analyses that a report shows. Without any, it shows those that suit the design.",
        manual="analysis.md",
    ),
    Key(
        "outputs.formula",
        ValueType(lambda entry: (entry.table.text(entry.name) or "").strip() or None),
        "Formula",
        "A formula whose coefficients the growth view fits to the first indicator.",
        example="a * n * log2(n) + b * n",
        manual="analysis.md#growth",
    ),
    Key("outputs.log_x", flag(), "Log x", "A logarithmic x axis.", unset="if the levels multiply"),
    Key("outputs.log_y", flag(), "Log y", "A logarithmic y axis.", unset="if the range is wide"),
    Key(
        "figures",
        ValueType(
            lambda entry: read_figures(entry.table),
            shape="tables",
            write=lambda figures: {name: options.given() for name, options in figures.items()},
        ),
        "Figures",
        f"How a plot looks. Set {', '.join(FIGURE_KEYS)}. A plot is {EVERY_PLOT}, a view, "
        "or a plot's name, such as cactus.",
        unset="add plot.option = value",
        example={"cactus": {"title": "Solved instances"}},
        manual="analysis.md#figures",
    ),
    Key("outputs.alpha", number(0, 0.5), "Significance", "The accepted risk of a false verdict."),
    Key(
        "outputs.margin",
        ValueType(_read_margin, AMOUNT),
        "Margin",
        "A rival wins only by more than this: an amount in the first indicator's unit, or a "
        "percentage. 0 turns it off.",
        unset="2% for times and rates; otherwise none",
        example="5%",
        manual="methods.md#the-margin",
    ),
    Key(
        "outputs.interval",
        one_of(choices("interval", "t")),
        "Interval",
        "By default a mean's confidence interval allows for skewed trials. `t` is the textbook "
        "interval, which assumes that they are symmetric.",
        unset="allows for skew",
    ),
    changes_trials=False,
)
