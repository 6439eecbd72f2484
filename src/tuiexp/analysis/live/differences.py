"""The differences between rivals as they stand: a table and a plot."""

from collections.abc import Sequence
from dataclasses import asdict

from tuiexp.analysis.answer import Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.formatting.values import half_width, variance_text
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot, floats
from tuiexp.analysis.live.tables import LazyRows, factor_columns, headings, interval_column
from tuiexp.analysis.live.verdict import is_tie, is_whole
from tuiexp.design.indicator import Indicator
from tuiexp.stats.verdicts import EQUIVALENT, HIGHER, LOWER, UNDECIDED
from tuiexp.store.snapshot import DIFFERENCE_COLUMNS, Difference, PointSummary
from tuiexp.text import label, quantity

UNFINISHED = "A difference marked * is bent by failures or timeouts."
_LONG_NAME = 20
_SHOWN = ""
"""The key under which a row keeps what is not for CSV. No factor has this name."""


class Differences:
    """`layout` must not have the rivals along its x axis."""

    def __init__(
        self,
        layout: PlotLayout,
        indicator: Indicator,
        summaries: Sequence[PointSummary],
        found: Sequence[Difference],
        interval_name: str,
    ) -> None:
        self._layout, self._indicator, self._summaries = layout, indicator, summaries
        self._interval_name, self._rivals = interval_name, layout.design.rivals
        # One plot holds one pair of rivals along x or, with no other factor, all the pairs.
        plots: dict[object, list[Difference]] = {}
        for difference in sorted(found, key=lambda d: layout.row_of[d.a]):
            plots.setdefault(self._plot_key(difference.a, difference.b), []).append(difference)
        self._plots = plots
        self.listed = [difference for plot in plots.values() for difference in plot]

    def _plot_key(self, a: int, b: int) -> object:
        layout = self._layout
        if not layout.x:
            return None
        return layout.levels(a, [*layout.held, self._rivals]), layout.levels(b, [self._rivals])

    def _names(self, difference: Difference) -> tuple[str, str]:
        """A number is no name without its factor."""
        a, b = (self._layout.levels(p, [self._rivals])[0] for p in (difference.a, difference.b))
        if isinstance(a, str) and isinstance(b, str):
            return _told_apart(a, b)
        return f"{self._rivals} {label(a)}", f"{self._rivals} {label(b)}"

    def _readings(self, a: str, b: str) -> dict[str, str]:
        """Each standing in words, which name the better rival."""
        won = {LOWER: f"{a} lower", HIGHER: f"{b} lower"}
        if self._indicator.better == "higher":
            won = {HIGHER: f"{a} higher", LOWER: f"{b} higher"}
        return won | {word: word for word in (UNDECIDED, "tie", EQUIVALENT, "unfinished")}

    def _standing(self, difference: Difference) -> str:
        if difference.verdict != UNDECIDED:
            return difference.verdict
        if not is_whole(difference, self._summaries):
            return "unfinished"
        return "tie" if is_tie(difference, self._summaries) else UNDECIDED

    def table(self) -> Table:
        layout, indicator, design = self._layout, self._indicator, self._layout.design
        keys = headings((n for n in design.factor_names if n != self._rivals), DIFFERENCE_COLUMNS)

        def row(difference: Difference) -> Row:
            a, b = (layout.levels(p, [self._rivals])[0] for p in (difference.a, difference.b))
            levels = dict(zip(keys.values(), layout.levels(difference.a, keys), strict=True))
            more = {"a": a, "b": b, "indicator": indicator.name, _SHOWN: difference}
            return asdict(difference) | more | levels

        def size(row: Row) -> str:
            text = quantity(row["difference"], indicator.unit, half_width(row), sign=True)
            return text if is_whole(row[_SHOWN], self._summaries) else f"{text}*"

        def variance(row: Row) -> str:
            return variance_text(row["variance"], indicator.unit, row["difference"])

        def reading(row: Row) -> str:
            return self._readings(*self._names(row[_SHOWN]))[self._standing(row[_SHOWN])]

        def pair(row: Row) -> str:
            return " - ".join(self._names(row[_SHOWN]))

        columns = factor_columns(layout, keys)
        heading = " - ".join(self._names(self.listed[0])) if self.listed else ""
        if len(design.factor(self._rivals or "").levels) > 2 or not 0 < len(heading) <= _LONG_NAME:
            heading = "difference"
            columns.append(Column("rivals", pair, numeric=False))
        columns += [
            Column("pairs" if design.paired else "trials", lambda r: f"{r['trials']:,}", spare=2),
            Column(heading, size),
            Column("variance", variance, spare=3),
            interval_column(
                self._interval_name, indicator.unit, lambda r: _ends(r[_SHOWN]), sign=True
            ),
            Column("verdict", reading, numeric=False),
        ]
        fields = (*keys.values(), *DIFFERENCE_COLUMNS)
        return Table(fields, LazyRows(self.listed, row), tuple(columns))

    def plot(self, choice: PlotChoice) -> FocusedPlot:
        """The plot that holds the chosen pair, or else a pair that the chosen point is in."""
        layout, indicator = self._layout, self._indicator
        own = [d for d in self.listed if choice.point in (d.a, d.b)] or self.listed[:1]
        title, y = f"{indicator.name}: differences", Axis(indicator.name, indicator.unit)
        if not own:
            return FocusedPlot(Plot(title, Axis(""), y, ()))
        selected = next((d for d in own if (d.a, d.b) == (choice.point, choice.rival)), own[0])
        shown = self._plots[self._plot_key(selected.a, selected.b)]
        if layout.x:
            names = self._names(selected)
            x, places = layout.axis(choice.log_x), [layout.position(d.a) for d in shown]
            title = f"{indicator.name}: {' - '.join(names)}"
        else:
            names = self._names(selected) if len(shown) == 1 else ("first", "second")
            x = Axis("", categories=tuple(" - ".join(self._names(d)) for d in shown))
            places = list(map(float, range(len(shown))))
        series = []
        if layout.numeric and not layout.scattered:
            series.append(Series("", places, floats(d.difference for d in shown), style="curve"))
        standings = list(map(self._standing, shown))
        for standing, name in self._readings(*names).items():
            at = [index for index, found in enumerate(standings) if found == standing]
            ends = [_ends(shown[index]) for index in at]
            sizes = floats(shown[index].difference for index in at)
            low, high = floats(low for low, _ in ends), floats(high for _, high in ends)
            series.append(Series(name, [places[i] for i in at], sizes, low, high, "points"))
        held = layout.describe(selected.a, layout.held)
        title += f", {self._interval_name}{held and '; '}{held}"
        place, size = places[shown.index(selected)], selected.difference
        plot = Plot(title, x, y, tuple(series), y_rules=(0.0,))
        return FocusedPlot(plot, None if size is None else (place, size))


def _told_apart(a: str, b: str) -> tuple[str, str]:
    """Long names, such as commands, without the words that both start with."""
    words = a.split(" "), b.split(" ")
    pairs = enumerate(zip(*words, strict=False))
    shared = next((at for at, (x, y) in pairs if x != y), min(map(len, words)) - 1)
    if not shared or max(len(a), len(b)) <= _LONG_NAME:
        return a, b
    return f"...{' '.join(words[0][shared:])}", f"...{' '.join(words[1][shared:])}"


def _ends(difference: Difference) -> tuple[float | None, float | None]:
    """The interval behind the verdict or, before there are enough trials for one, Student's."""
    if difference.verdict_low is None:
        return difference.ci_low, difference.ci_high
    return difference.verdict_low, difference.verdict_high
