"""No data can crash a plot, or push it out of its box."""

import math
import random
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tuiexp.analysis.answer import Axis, Heatmap, Plot, Series
from tuiexp.errors import InputError
from tuiexp.render.capabilities import STYLES
from tuiexp.render.export import plot_bytes
from tuiexp.render.plotting.plot import Window, draw_plot
from tuiexp.render.style import DrawingStyle

ODD = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    math.nan,
    math.inf,
    -math.inf,
    1.7e308,
    -1.7e308,
    5e-324,
    1e-300,
    2**63,
]
WORDS = [
    "",
    "a",
    "merge",
    "[bold]x",
    "\x1b[2J",
    "two\nlines",
    "long name " * 12,
    "漢字の名前",
    "e\u0301",
]
KINDS = ["line", "points", "curve", "steps", "bars", "boxes", "cells"]


def numbers(rng, count):
    centre = rng.choice([0, 0, 1, -5, 1e9, 1e-9, 1e200])
    spread = rng.choice([0, 1, 1, 1e-15, 1e-6, 1e6, 1e300])
    odd, whole = rng.choice([0, 0, 0.1, 1]), rng.random() < 0.3
    return [
        rng.choice(ODD) if rng.random() < odd else i if whole else rng.gauss(centre, spread)
        for i in range(count)
    ]


def any_axis(rng, words):
    categories = tuple(rng.choices(words, k=rng.choice([0, 0, 0, 0, 1, 3, 9, 20, 200])))
    return Axis(
        rng.choice(words), rng.choice(["", "s", "B", "GB/s"]), rng.random() < 0.3, categories
    )


def any_plot(rng, words=WORDS):
    x, y = any_axis(rng, words), any_axis(rng, words)
    if rng.random() < 0.12:
        cells = [[*numbers(rng, len(x.categories)), None] for _ in y.categories[:20]]
        return Heatmap(rng.choice(words), x, y, cells, rng.choice(["", "s"]))
    series = []
    for _ in range(rng.choice([0, 1, 1, 2, 3, 14])):
        count = rng.choice([0, 1, 2, 5, 5, 12, 400])
        bounded = count * (rng.random() < 0.5)
        columns = [numbers(rng, size) for size in (count, count, bounded, bounded)]
        quartiles = list(zip(numbers(rng, bounded), numbers(rng, bounded), strict=True))
        panel = rng.choice(words) if len(y.label) % 2 else ""
        series.append(
            Series(rng.choice(words), *columns, rng.choice(KINDS), quartiles, panel=panel)
        )
    rules = [tuple(numbers(rng, rng.choice([0, 0, 1]))) for _ in "xy"]
    return Plot(rng.choice(words), x, y, tuple(series), *rules)


def check(seed):
    rng = random.Random(seed)
    look = DrawingStyle(rng.choice(STYLES), colour=rng.random() < 0.5)
    plot = any_plot(rng, WORDS[:-2] if look.style == "ascii" else WORDS)
    width, height = rng.choice([0, 3, 16, 30, 60, 80, 161]), rng.choice([0, 1, 5, 6, 9, 14, 40])
    focus = rng.choice([None, tuple(numbers(rng, 2))])
    window = Window(rng.choice([1, 1, 2, 64]), rng.random(), focus, fill=seed % 2 == 0)
    lines = draw_plot(plot, width, height, look, window)
    assert len(lines) <= height, seed
    assert all(line.cell_len <= width and line.plain.isprintable() for line in lines), seed
    assert look.style != "ascii" or all(line.plain.isascii() for line in lines), seed


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", range(0, 600, 200))
@pytest.mark.slow
def test_any_plot_fits_its_box_in_printable_characters(start):
    for seed in range(start, start + 200):
        check(seed)


@pytest.mark.slow
def test_any_plot_gives_a_figure_or_a_reason():
    pytest.importorskip("matplotlib")
    figures = 0
    for seed in range(8):
        plot = any_plot(random.Random(seed), [*WORDS, r"$\frac{$"])
        with suppress(InputError):
            assert (
                ElementTree.fromstring(plot_bytes(plot, Path("a.svg"), "ascii")).tag[-3:] == "svg"
            )
            figures += 1
    assert figures > 4
