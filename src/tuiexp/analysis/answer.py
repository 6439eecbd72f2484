"""What an analysis gives back. Its text is plain, never markup, and may hold users' words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

from tuiexp.options import Spelling, spell_options

Row = Mapping[str, Any]
"""Numbers, text, or None where there is no value. Never NaN."""
GREY = -1
"""The number of a series that stays in the background."""


@dataclass(frozen=True)
class Column:
    """A column as people see it."""

    title: str
    show: Callable[[Row], str]
    numeric: bool = True
    """Numbers are aligned right."""
    spare: int = 0
    """Where the table is too wide, columns go from the highest `spare` down. 0 always stays."""
    brief: Callable[[Row], str] | None = None
    """A shorter form of the cells, for a table that is too wide."""
    is_best: Callable[[Row], bool] | None = None
    """Whether a row has the best value among its rivals, which an exported table sets in bold."""
    plain: tuple[str, str] | None = None
    """Its field and unit, if it shows just that number. Print then uses one unit for them all."""
    extra: bool = False
    """Whether it is shown only where the other columns have room for their full forms."""


@dataclass(frozen=True)
class Table:
    """Rows of results, with the fields that go into CSV and the columns that people see."""

    fields: tuple[str, ...]
    """The rows' keys that go into CSV, in order and at full precision."""
    rows: Sequence[Row]
    columns: tuple[Column, ...]
    title: str = ""
    subset_field: str = ""
    """The field whose values divide the rows into subsets, if there is one."""


@dataclass(frozen=True)
class Axis:
    """One axis of a plot."""

    label: str
    unit: str = ""
    log: bool = False
    categories: tuple[str, ...] = ()
    """If given, coordinates on this axis are indexes into it."""


@dataclass(frozen=True)
class Series:
    """Marks at (x, y). Those that are not finite are left out when drawn."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    """An interval around each y; for boxes, the whiskers' ends."""
    style: Literal["line", "points", "curve", "steps", "band", "bars", "boxes", "cells"] = "line"
    """ "line" joins its markers; "curve" has none; "band" is steps with a shaded interval; "cells"
    are places in a map, whose axes both have categories."""
    quartiles: Sequence[tuple[float, float]] = ()
    """For boxes, whose y is the median."""
    number: int | None = None
    """Which colour and marker it has. By default, the next that is free; GREY for none."""
    colour: int | None = None
    """The number whose colour it takes, if that differs from its marker's."""
    rival: str = ""
    """The rival whose colour it takes, if its name is not that rival's."""
    panel: str = ""
    """The title of the panel that it is in, if the plot has several."""
    symbol: str = ""
    """A character that stands in place of its marker."""


@dataclass(frozen=True)
class Plot:
    """A description of a plot, which the terminal or a figure draws."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    x_rules: tuple[float, ...] = ()
    y_rules: tuple[float, ...] = ()
    """Reference lines, such as zero in a plot of differences."""
    name: str = ""
    """A word that chooses it in place of its number, such as "cactus"."""
    subset: str = ""
    """The subset of the answer that it belongs to, if that has subsets."""
    size: tuple[float, float] | None = None
    """Its width and height as a figure, in inches."""
    spread: str = ""
    """What the ranges around its marks show, if they are not confidence intervals."""


@dataclass(frozen=True)
class Heatmap:
    """A description of a grid of values, to be shaded by size."""

    title: str
    x: Axis
    y: Axis
    cells: Sequence[Sequence[float | None]]
    """A row per category of y, a column per category of x."""
    unit: str = ""
    name: str = ""
    subset: str = ""
    size: tuple[float, float] | None = None
    """These three are as in a plot."""


@dataclass(frozen=True)
class Answer:
    """What a view says: a sentence, its method, tables, plots and notes."""

    sentence: str
    method: str
    table: Table
    plots: tuple[Plot | Heatmap, ...]
    """The first is shown unless another is asked for."""
    notes: tuple[str, ...] = ()
    """Each gives an observation and its remedy, or the next step after an undecided result."""
    more_tables: tuple[Table, ...] = ()
    find_regressions: Callable[[], Sequence[str]] = tuple
    find_doubts: Callable[[], Sequence[str]] = tuple
    """For comparisons: a sentence for each rival and point whose loss is not excluded."""

    def spelled(self, spelling: Spelling) -> Self:
        """The answer with the options that it mentions named as a front end names them."""
        texts = (self.sentence, self.method, *self.notes)
        sentence, method, *notes = (spell_options(text, spelling) for text in texts)
        return replace(self, sentence=sentence, method=method, notes=tuple(notes))

    @cached_property
    def regressions(self) -> Sequence[str]:
        """For comparisons: a sentence for each rival and point that is worse than the baseline."""
        return self.find_regressions()

    @property
    def regression(self) -> bool:
        return bool(self.regressions)
