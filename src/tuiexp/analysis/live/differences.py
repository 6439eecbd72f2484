"""The differences between rivals as they stand: a table and a plot."""

import numpy as np

from tuiexp.analysis.answer import Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.formatting.pair_plots import spans_decades
from tuiexp.analysis.formatting.values import finite_or_none, half_width, reach_text, variance_text
from tuiexp.analysis.formatting.verdicts import verdict_cell
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot
from tuiexp.analysis.live.tables import LazyRows, factor_columns, headings
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.verdicts import EQUIVALENT, HIGHER, LOWER, TIE, UNDECIDED, UNFINISHED
from tuiexp.comparison.wording import lead_word
from tuiexp.store.summary_columns import DIFFERENCE_COLUMNS, difference_columns
from tuiexp.text import confidence_level, interval, label, quantity

_LONG_NAME = 20
_PAIR = ""
"""The key under which a row keeps the number of its pair. No factor has this name."""


class Differences:
    """A comparison's pairs, in the layout's order. The layout has the rivals as its series."""

    def __init__(self, layout: PlotLayout, comparison: Comparison) -> None:
        self._layout, self._comparison, self._rivals = layout, comparison, comparison.rivals
        self._indicator, self._columns = (
            comparison.estimates.indicator,
            difference_columns(comparison),
        )
        self._a, self._b = comparison.pairs.a.tolist(), comparison.pairs.b.tolist()
        # Before there are enough trials for the interval behind the verdict, Student's is shown.
        begun = ~np.isnan(comparison.verdicts.low)
        self._low = np.where(begun, comparison.verdicts.low, self._columns["ci_low"])
        self._high = np.where(begun, comparison.verdicts.high, self._columns["ci_high"])
        kind = "CI" if comparison.estimates.fixed_size else "sequence"
        self._title = f"{confidence_level(comparison.alpha)} {kind}" if begun.any() else "95% CI"
        # One plot holds one pair of rivals along x or, with no other factor, all the pairs.
        self._plots: dict[object, list[int]] = {}
        for pair in sorted(range(len(self._a)), key=lambda pair: layout.row_of[self._a[pair]]):
            self._plots.setdefault(self._plot_key(pair), []).append(pair)
        self._listed = [pair for plot in self._plots.values() for pair in plot]

    @property
    def rows(self) -> list[tuple[int, int]]:
        """The two points of each row of the table."""
        return [(self._a[pair], self._b[pair]) for pair in self._listed]

    def table(self) -> Table:
        layout, comparison, unit = self._layout, self._comparison, self._indicator.unit
        keys, complete = headings(self._rivals.others, DIFFERENCE_COLUMNS), comparison.complete

        def row(pair: int) -> Row:
            cells = {name: finite_or_none(c.item(pair)) for name, c in self._columns.items()}
            a, b = self._rivals.levels_of(np.array([self._a[pair], self._b[pair]]))
            levels = dict(zip(keys.values(), layout.levels(self._a[pair], keys), strict=True))
            return cells | {"a": a, "b": b, "indicator": self._indicator.name, _PAIR: pair} | levels

        def size(row: Row) -> str:
            text = quantity(row["difference"], unit, half_width(row), sign=True)
            return text if complete[row[_PAIR]] else f"{text}*"

        def ends(row: Row) -> tuple[float | None, float | None]:
            return finite_or_none(self._low[row[_PAIR]]), finite_or_none(self._high[row[_PAIR]])

        def verdict(row: Row) -> str:
            return verdict_cell(comparison, row[_PAIR], self._names(row[_PAIR]))

        columns, heading = factor_columns(layout, keys), self._difference(self._listed[0])
        if len(self._rivals.names) > 2 or len(heading) > _LONG_NAME:
            heading = "difference"
            columns.append(Column("rivals", lambda row: self._difference(row[_PAIR]), False))
        counted = "pairs" if layout.design.paired else "trials"
        columns += [
            Column(counted, lambda row: f"{row['trials']:,}", spare=2),
            Column(heading, size),
            Column(
                "variance", lambda r: variance_text(r["variance"], unit, r["difference"]), spare=3
            ),
            Column(
                self._title,
                lambda row: interval(*ends(row), unit, sign=True),
                spare=1,
                brief=lambda row: reach_text(*ends(row), unit),
            ),
            Column("verdict", verdict, numeric=False),
        ]
        fields = (*keys.values(), *DIFFERENCE_COLUMNS)
        return Table(fields, LazyRows(self._listed, row), tuple(columns))

    def plot(self, choice: PlotChoice) -> FocusedPlot:
        """The plot that holds the chosen pair, or else a pair that the chosen point is in."""
        layout, indicator, sizes = self._layout, self._indicator, self._columns["difference"]
        rows: dict[tuple[int, int | None], int] = dict(zip(self.rows, self._listed, strict=True))
        own = (pair for points, pair in rows.items() if choice.point in points)
        selected = rows.get((choice.point, choice.rival), next(own, self._listed[0]))
        shown = np.array(self._plots[self._plot_key(selected)])
        names, title = self._names(selected), f"{indicator.name}: differences"
        lows, highs, y_axis, rule = self._low, self._high, Axis(indicator.name, indicator.unit), 0.0
        if layout.x:
            x = layout.axis(choice.log_x)
            places = np.array([layout.position(self._a[pair]) for pair in shown])
            title = f"{indicator.name}: {self._difference(selected)}"
            if spans_decades(self._comparison):
                sizes, lows, highs = self._comparison.verdicts.ratio
                y_axis, rule = Axis("ratio", log=True), 1.0
                title = f"{indicator.name}: {' / '.join(names)}"
        else:
            x = Axis("", categories=tuple(map(self._difference, shown)))
            places = np.arange(float(len(shown)))
            names = names if len(shown) == 1 else ("first", "second")
        series = []
        if layout.numeric and not layout.scattered:
            series.append(Series("", places.tolist(), sizes[shown].tolist(), style="curve"))
        verdicts = self._comparison.verdicts
        reasons = verdicts.reason[shown]
        kinds = np.where(np.isin(reasons, (TIE, UNFINISHED)), reasons, verdicts.verdict[shown])
        legend = self._legend(*names)
        winners = self._comparison.pair_names[selected] if layout.x or len(shown) == 1 else ()
        winner = dict(zip(legend, winners, strict=False))
        for kind, name in legend.items():
            at = kinds == kind
            y, low, high = (values[shown[at]].tolist() for values in (sizes, lows, highs))
            series.append(
                Series(
                    name, places[at].tolist(), y, low, high, "points", rival=winner.get(kind, "")
                )
            )
        title += f", {self._title}"
        if held := layout.describe(self._a[selected], layout.held):
            title += f"; {held}"
        plot = Plot(title, x, y_axis, tuple(series), y_rules=(rule,))
        focus = float(places[shown == selected][0]), float(sizes[selected])
        return FocusedPlot(plot, focus if np.isfinite(focus[1]) else None)

    def _plot_key(self, pair: int) -> object:
        layout, rival = self._layout, self._rivals.rival
        if not layout.x:
            return None
        return layout.levels(self._a[pair], layout.held), rival[self._a[pair]], rival[self._b[pair]]

    def _names(self, pair: int) -> tuple[str, str]:
        """A number is no name without its factor."""
        a, b = self._rivals.levels_of(np.array([self._a[pair], self._b[pair]]))
        if isinstance(a, str) and isinstance(b, str):
            return _told_apart(a, b)
        return f"{self._rivals.factor} {label(a)}", f"{self._rivals.factor} {label(b)}"

    def _difference(self, pair: int) -> str:
        return " - ".join(self._names(pair))

    def _legend(self, a: str, b: str) -> dict[str, str]:
        """Each kind of mark in words, which name the better rival."""
        word = lead_word(self._indicator)
        a_wins, b_wins = (HIGHER, LOWER) if self._indicator.better == "higher" else (LOWER, HIGHER)
        unwon = {kind: kind for kind in (UNDECIDED, TIE, EQUIVALENT, UNFINISHED)}
        return {a_wins: f"{a} {word}", b_wins: f"{b} {word}", **unwon}


def _told_apart(a: str, b: str) -> tuple[str, str]:
    """Long names, such as commands, without the words that both start with."""
    words = a.split(" "), b.split(" ")
    pairs = enumerate(zip(*words, strict=False))
    shared = next((at for at, (x, y) in pairs if x != y), min(map(len, words)) - 1)
    if not shared or max(len(a), len(b)) <= _LONG_NAME:
        return a, b
    return f"...{' '.join(words[0][shared:])}", f"...{' '.join(words[1][shared:])}"
