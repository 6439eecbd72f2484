"""Marks stand where their axes say, and everything drawn has a name."""

import random
import re

import numpy as np
import pytest

from tuiexp.analysis.answer import Axis, Heatmap, Plot, Series
from tuiexp.render.export import plot_text
from tuiexp.render.plotting.plot import Window, draw_plot
from tuiexp.render.plotting.plotext_adapter import line_cells
from tuiexp.render.plotting.scales import Span, fit_scale, level_labels
from tuiexp.render.style import DrawingStyle

PREFIXES = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


def drawn(*series, x=None, y=None, size=(60, 14), style="ascii", window=None, **rules):
    plot = Plot("cost: mean", x or Axis("n"), y or Axis("cost"), series, **rules)
    return [line.plain for line in draw_plot(plot, *size, DrawingStyle(style), window)]


def row_at(lines, tick):
    return next(line for line in lines if re.match(rf" *{tick} [+┤]", line))


def value_of(label):
    return float(label[:-1]) * PREFIXES[label[-1]] if label[-1] in PREFIXES else float(label)


def test_a_mark_stands_at_its_ticks_and_its_interval_reaches_its_ends():
    lines = drawn(Series("", [1, 2, 3], [10, 20, 30], [10, 10, 30], [10, 30, 30], "points"))
    column = lines[-1].index("2")
    assert [row_at(lines, tick)[column] for tick in (10, 20, 30)] == ["|", "o", "|"]
    assert row_at(lines, 30)[lines[-1].index("3")] == "o"
    assert lines[-1].split()[0] == "n"


@pytest.mark.parametrize("log", [False, True])
def test_any_axis_has_two_ticks_or_more_and_each_is_in_its_cell(log):
    rng = random.Random(1)
    for _ in range(400):
        low = rng.uniform(-6, 6) if log else rng.choice([0, -1, 1]) * 10 ** rng.uniform(-3, 7)
        high = low + (rng.uniform(0.05, 6) if log else (abs(low) or 1) * 10 ** rng.uniform(-4, 2))
        upright = rng.random() < 0.5
        cells = rng.randint(3, 40) if upright else rng.randint(30, 150)
        scale = fit_scale(Span(Axis("x", log=log), low, high), cells, upright=upright)
        assert 0 <= scale.cell(low) < scale.cell(high) < cells
        assert len({label for _, label in scale.ticks}) == len(scale.ticks) > 1
        for cell, label in scale.ticks:
            edges = [scale.start + (cell + side) * scale.per_cell for side in (-0.5, 1.5)]
            least, most = (10**edge if log else edge for edge in edges)
            assert least <= value_of(label) <= most, (low, high, cells)


@pytest.mark.parametrize("style", ["braille", "block", "ascii"])
def test_series_differ_by_marker_and_neither_hides_the_other(style):
    lines = drawn(Series("one", [1, 2], [5, 9]), Series("two", [1, 2], [5, 9]), style=style)
    one, two = (re.search(rf"(\S) {name}", lines[0])[1] for name in ("one", "two"))
    assert one != two
    assert [("".join(lines[1:-1])).count(marker) for marker in (one, two)] == [1, 1]


def test_markers_stand_at_their_true_x():
    lines = drawn(*(Series(name, [1, 2], [y, y]) for name, y in (("a", 1), ("b", 5), ("c", 9))))
    columns = {line.index(m, 8) for line in lines[1:-2] for m in "ox*" if m in line[8:]}
    assert len(columns) == 1


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([512, 4096, 2**22, 2**24], "512 4Ki 4Mi 16Mi"),
        ([500, 1000, 25_000, 1e7], "500 1k 25k 10M"),
        ([128, 1024, 4096], "128 1024 4096"),
        ([1e-6, 0.001, 1], "1e-6 1e-3 1e0"),
    ],
)
def test_the_ticks_of_an_axis_share_one_notation(values, labels):
    assert level_labels(values, "") == labels.split()


def test_a_log_axis_is_named_and_counts_what_it_cannot_show():
    lines = drawn(Series("", [1, 2, 3, 4], [0, 1, 100, 10_000]), y=Axis("cost", log=True))
    assert "cost (log): mean" in lines[0]
    assert "1 not above 0, not shown" in lines[0]
    assert all("o" in row_at(lines, tick) for tick in ("1", "100", "10k"))


def test_times_carry_their_unit_at_each_tick():
    lines = drawn(Series("", [1, 2], [0.002, 0.004]), y=Axis("cost", "s"))
    assert "o" in row_at(lines, r"2(\.0)? ms")


def test_zooming_keeps_the_focus_in_sight_and_refits_the_other_axis():
    series = Series("", range(100), [x * x for x in range(100)], style="points")
    lines = drawn(series, window=Window(zoom=16, focus=(10, 100)))
    assert "zoom x16" in lines[0]
    assert {int(word) for word in lines[-1].split()[1:]} <= set(range(6, 15))
    assert "o" in row_at(lines, 100)


def test_categories_go_down_the_side_with_their_factors_name():
    series = Series("", [0, 1], [2, 8], [1, 7], [3, 9], "points")
    lines = drawn(series, x=Axis("sort", categories=("merge", "quick")))
    assert "y: sort" in lines[0]
    merge, quick = row_at(lines, "merge"), row_at(lines, "quick")
    assert re.search(r"\[-+o-+\]", merge)
    assert merge.index("]") < quick.index("[")


def test_intervals_in_one_column_are_not_joined():
    lines = drawn(Series("", [1, 1, 2], [10, 30, 20], [9, 29, 20], [11, 31, 20], "points"))
    assert row_at(lines, 20)[lines[-1].index("1")] == " "


def test_on_a_screen_long_names_stay_whole_and_follow_the_focus():
    names = tuple(f"benchmark number {i}" for i in range(20))
    series, window = Series("", range(20), range(20), style="points"), Window(1, 0, (19, 19), True)
    lines = drawn(series, x=Axis("file", categories=names), window=window)
    assert "10 of 20" in lines[0]
    assert all("o" in row_at(lines, name)[20:] for name in names[10:])
    assert sum("o" in line[20:] for line in lines[1:-2]) == 10


def test_a_page_names_every_category_by_the_words_that_tell_it_apart():
    names = tuple(f"BM_string_search_case{i}/long_haystack" for i in range(40))
    series = Series("", range(40), range(40), style="points")
    plot = Plot("cost", Axis("benchmark", categories=names), Axis("cost"), (series,))
    lines = plot_text(plot, "ascii", (70, 20)).splitlines()
    assert all("o" in row_at(lines, f"~case{i}/long_haystack")[25:] for i in range(40))


def test_a_categorys_name_heads_its_pair_of_series():
    series = [Series(name, [0, 1, 2], [1, 2, 3], style="points") for name in ("one", "two")]
    lines = drawn(*series, x=Axis("file", categories=("a", "b", "c")), size=(60, 10))
    for name in "abc":
        at = lines.index(row_at(lines, name))
        assert "o" in lines[at] and "x" in lines[at + 1]


def test_a_histograms_bars_touch_and_a_low_one_differs_from_none():
    lines = drawn(Series("", [1, 2, 3, 4], [100, 100, 0, 1], style="bars"))
    assert re.fullmatch(r" *0 \+ *#+ +_+ *", lines[-3])


def test_a_guide_has_no_marker_and_no_place_in_the_legend():
    guide = Series("", [1, 3], [1, 3], style="curve")
    lines = drawn(guide, Series("named", [2], [2], style="points"), window=Window(focus=(1, 1)))
    assert lines[0].endswith("- o named --")
    assert set("".join(line[6:] for line in lines[1:-2])) == {" ", ".", "o"}


def test_a_legend_that_does_not_fit_says_how_much_is_missing():
    series = [Series(f"a rather long name {i}", [1, 2], [i, i]) for i in range(9)]
    assert "".join(drawn(*series, size=(80, 12))).count("long name") == 9
    assert "+7 more" in drawn(*series, size=(60, 7))[1]


def test_a_heat_map_shows_each_value_and_shades_a_wide_range_by_logarithm():
    x, y = Axis("n", categories=("1", "2", "3")), Axis("rule", categories=("a", "b"))
    heatmap = Heatmap("cost", x, y, [[1, 1000, 1_000_000], [None, 2, 123_456_789]])
    lines = [line.plain for line in draw_plot(heatmap, 70, 10, DrawingStyle("ascii", colour=False))]
    assert "(log)" in lines[0]
    assert re.search(r" 1 +\.+ 1000 \.+\++ 1M \++", row_at(lines, "a"))
    assert re.search(r" - .* 2 +#+ 123\.5M #+", row_at(lines, "b"))


@pytest.mark.parametrize("stroke", ["braille", "hd", "."])
def test_a_line_passes_through_the_cell_of_each_marker(stroke):
    rng = np.random.default_rng(1)
    for _ in range(10):
        x, y = np.sort(rng.integers(0, 120, 6)) / 2, rng.integers(0, 28, 6) / 2
        rows = line_cells(x, y, 60, 14, stroke)
        assert all(
            rows[13 - int(up)][int(at)] not in " \u2800" for at, up in zip(x, y, strict=True)
        )


def test_paths_along_an_axis_keep_what_tells_them_apart():
    names = tuple(
        f"inst/{kind}/r{n}_{kind[0]}.cnf" for kind in ("easy", "hard") for n in range(40, 46)
    )
    series = tuple(Series(name, range(12), range(12), style="points") for name in "abc")
    text = plot_text(
        Plot("t", Axis("file", categories=names), Axis("y"), series), "ascii", (80, 14)
    )
    assert all(name[10:15] in text for name in names)


def test_an_interval_does_not_shorten_its_bar():
    def bar(*ends):
        series = Series("", [0, 1], [6, 10], *ends, style="bars")
        plot = Plot("t", Axis("x", categories=("a", "b")), Axis("y"), (series,))
        return next(line for line in plot_text(plot, "ascii").splitlines() if " a +" in line)

    assert bar([1, 10], [9, 10]).count("#") == bar().count("#") > 30
    assert bar([1, 10], [9, 10]).endswith("-]")
