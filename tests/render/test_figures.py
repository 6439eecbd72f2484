"""A figure's labels can be read, whatever the levels are called."""

import io
import itertools
from xml.etree import ElementTree

import pytest

from tuiexp.analysis.answer import Axis, Heatmap, Plot, Series

pytest.importorskip("matplotlib")

from tuiexp.render.figures import draw_figure

FILES = tuple(f"instances/random/uniform-3sat-{i:03}-of-the-large-series.cnf" for i in range(45))
ALIKE = tuple(f"{'a' * 40}{i}{'z' * 40}" for i in range(3))


def points(x, y=None):
    xs = range(len(x.categories)) if x.categories else y
    return Plot("title", x, Axis("cost"), (Series("", xs, [*range(len(xs))], style="points"),))


def labels(axis):
    low, high = sorted(axis.get_view_interval())
    ticks = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
    return [t.label1 for t in ticks if t.label1.get_text() and low <= t.get_loc() <= high]


@pytest.mark.parametrize(
    ("plot", "named"),
    [
        (points(Axis("file", categories=FILES)), 45),
        (points(Axis("file", categories=ALIKE)), 3),
        (points(Axis("rule", categories=tuple("W" * 16 + i for i in "abcd"))), 4),
        (points(Axis("n", log=True), [1_100_000, 8_500_000]), 3),
        (Heatmap("", Axis("x", categories=("a",)), Axis("y", categories=FILES), [[1]] * 45), 1),
    ],
)
def test_labels_are_distinct_and_clear_of_each_other(plot, named):
    figure = draw_figure(plot)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    assert len(labels(axes.xaxis)) >= named
    for texts in map(labels, (axes.xaxis, axes.yaxis)):
        assert len({text.get_text() for text in texts}) == len(texts)
        boxes = [text.get_window_extent() for text in texts if text.get_rotation() in (0, 90)]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert axes.get_position().height > 0.3


@pytest.mark.parametrize("text", ["Saving $5 (10%) against $10", r"$\alpha_$ \$ {", "_x --> <b>&"])
def test_a_users_words_are_drawn_as_typed(text):
    import matplotlib

    series = (Series(text, [0], [1], style="points"),)
    figure = draw_figure(Plot(text, Axis(text, categories=(text[:20],)), Axis(text), series))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(data := io.BytesIO(), format="svg")
    drawn = [one.text for one in ElementTree.fromstring(data.getvalue()).findall(".//{*}text")]
    assert drawn.count(text) >= 4 and text[:20] in drawn


def test_a_long_title_is_wrapped_and_a_log_scale_is_not_tex():
    title = "From $5 to $10, " * 8
    figure = draw_figure(
        Heatmap(title, *[Axis("x", categories=("a", "b"))] * 2, [[1, 9], [5, 1e6]])
    )
    figure.draw_without_rendering()
    heading = figure.axes[0]._left_title
    assert heading.get_text().split() == title.split()
    assert heading.get_window_extent().x1 <= figure.bbox.x1
    assert not any("$" in text.get_text() for text in labels(figure.axes[1].yaxis))
