"""Every view, over degenerate trials: an answer fit to show, or a refusal with a remedy."""

import math
import os
import re
from dataclasses import replace

import numpy as np
import pytest
from support import made_up

from tuiexp.analysis.answer import Plot
from tuiexp.analysis.views import VIEWS, Request, analyze
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.design.model import Trace
from tuiexp.design.points import design_points
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError
from tuiexp.render.plotting.plot import draw_plot
from tuiexp.render.style import DrawingStyle
from tuiexp.store.state import State
from tuiexp.store.traces import Traces

CASES = range(*map(int, os.environ.get("TUIEXP_FUZZ", "0 160").split()))
FACTORS = (
    "",
    "[factors]\nn = [5]",
    '[factors]\nalg = ["a", "b"]',
    "[factors]\nn = [1, 2, 4, 8, 16]",
    '[factors]\nalg = ["a", "b", "c"]\nn = [-1, 0, 1, 2.5, 7]',
    '[factors]\nalg = ["a", "b"]\nn = "10..160 x2"',
    '[factors]\nalg = ["a", "b"]\nn = "1..40"',
    '[factors]\nalg = ["a", "b"]\nterm = ["x", "y", "z"]\nn = [2, 1]',
    '[factors]\nalg = [true, false]\nn = [1, 2]\nmodel = ["p", "q"]\n[points]\nfraction = 1',
    '[factors]\nalg = ["a", "b"]\nn = "1..50"\nk = "0.0..1.0"\n[points]\nlatin = 12',
    '[factors]\nalg = ["a", "b"]\nn = [1, 2, 3]\nk = [4, 5, 6]\n[points]\nmerge = ["n", "k"]',
    '[factors]\nalg = ["a", "b"]\nn = [1, 2, 3, 4]\n[points]\nexclude = [\'alg == "a" and n > 2\']',
    *[
        '[factors]\nalg = ["a", "b"]\nfile = ["x/1_a", "x/2_a", "x/4_a", "y/1_a", "y/1_b", "z/8_a"]'
        '\n[attributes]\nfile = ["{family}/{n}_*", { k = { "x/1_a" = 1, "y/1_b" = 2 } }]'
    ]
    * 3,
)
REDUCTIONS = (
    *[""] * 7,
    "controls = { u = 0.5 }",
    'antithetic = ["u"]',
    "stratify = { u = 2 }\ncontrols = { other = 1 }",
    "post_stratify = { u = 3 }",
    'importance = { u = "uniform(0, 2)" }',
)
VALUES = (
    lambda rng, size, x: np.zeros(size),
    lambda rng, size, x: np.full(size, 0.1),
    lambda rng, size, x: np.full(size, 3.0 + x),
    lambda rng, size, x: rng.normal(size=size),
    lambda rng, size, x: rng.integers(0, 2, size),
    lambda rng, size, x: rng.lognormal(0, 4, size),
    lambda rng, size, x: rng.normal(10 + x * rng.choice([-0.3, 1]), 0.1, size),
    lambda rng, size, x: (2 + x) ** 2 * rng.normal(1, 0.05, size),
    lambda rng, size, x: rng.random(size) * 1e-30,
    lambda rng, size, x: 1e15 + rng.integers(0, 3, size),
    lambda rng, size, x: -1e60 * rng.random(size),
    lambda rng, size, x: 5 + np.sin(np.arange(size)) * rng.choice([-1, 1]),
)
OPTIONS = {
    "best": ("found", "k", "nothing"),
    "expect": (
        *("a < b", "b > 0.5 * a", "a == b", "y < 3", "a > 0 where n > 1"),
        *("exponent(y) in 0..2", "crossover(a, b) in 1..20"),
    ),
    "indicator": ("other", "y / (n + 2)", "1 / y", "u", "n"),
    "factor": ("alg", "n", "family"),
    "along": ("alg", "n", "k", "family", "other"),
    "by": ("alg", "n", "family", "k"),
    "score": ("par2", "mean", "geomean", "solved", "rank"),
    "versus": ("a", "b"),
    "title": ("$x",),
    "x_label": ("x",),
    "y_label": ("y",),
    "size": ("3x2",),
    "log": ("xy", "none"),
    "where": ("n > 1", 'alg == "a"', "n == 2"),
    "transform": ("log", "sqrt", "-1"),
    "alpha": (0.001, 0.5),
    "statistic": ("median", "p99", "mode", "sd", "kurtosis"),
    "resampling": ("bootstrap", "jackknife"),
    "baseline": ("b", "2"),
    "test": ("permutation", "rank", "ks"),
    "margin": ("0.5", "5%"),
    "better": ("higher", "lower"),
    "formula": ("a * n + b", "a * other + b * u", "a * n^b", "c", "a * alg", "a / n"),
    "against": ("other", "u", "alg", "n"),
    "kind": ("time", "rate", "ratio"),
    "penalty": (1, 2),
    "precision": ("5%", "1e-9"),
    "difference": ("0.5", "2%"),
    "target": (0, 3.5, -1e9),
    "predict": [0.5, 100, 1e300],
    "power": (0.5, 0.99),
}
NOT_A_NUMBER = re.compile(r"\b(nan|NaN|inf|None)\b|np\.")


def one_of(rng, items):
    return items[rng.integers(len(items))]


def degenerate(rng):
    reduction, unit = one_of(rng, REDUCTIONS), one_of(rng, ("", "s", "s", "ops/s"))
    size, values = one_of(rng, (1, 1, 2, 3, 4, 12, 30, 30)), one_of(rng, VALUES)
    lost, ragged = one_of(rng, (0, 0, 0, 0, 0.1, 0.6, 1)), rng.random() < 0.2
    text = f"""program = "p"\nindicators = ["y", "other"]\ntrials = 30\nseed = 1\ntimeout = 9
        paired = {one_of(rng, ("true", "false"))}\n{one_of(rng, FACTORS)}
        [noise]\nu = "uniform(0, 1)"\n[units]\ny = "{unit}"\n[variance]\n{reduction}"""

    def measure(n=0, **_):
        count = rng.integers(size + 1) if ragged else size
        status = (rng.random(count) < lost) * one_of(rng, (1, 2, 2))
        censored = np.where((status == 2) & (unit == "s"), 9, np.nan)
        return {
            "y": np.where(status == 0, values(rng, count, n), censored),
            "other": np.where(status == 0, rng.exponential(size=count), np.nan),
            "u": rng.random(count),
            "sample_weight": 2.0 * rng.integers(2, size=count),
            "status": status,
        }

    trials = made_up(text, measure, fixed_size=rng.random() < 0.8)
    return replace(trials, state=State("finished", done=len(trials.rows), seconds=0.5, bytes=900))


def with_traces(trials, rng):
    """Each trial has up to three points, which may share their x."""
    rows = trials.rows[
        np.repeat(np.arange(len(trials.rows)), rng.integers(4, size=len(trials.rows)))
    ]
    x = np.sort(rng.integers(0, one_of(rng, (1, 3, 10**6)), len(rows))).astype(float)
    traces = Traces(rows.point, rows.trial, x, one_of(rng, VALUES)(rng, len(rows), 1) * 1.0)
    trace = Trace(one_of(rng, ("y", "cost")), one_of(rng, ("steps", None)))
    return replace(trials, design=replace(trials.design, trace=trace), read_traces=lambda: traces)


def check(answer, *, draw):
    texts = [answer.sentence, answer.method, *answer.notes]
    assert answer.sentence.endswith(".") and answer.method and answer.plots and answer.table.rows
    assert not re.search(r" -[ ,;.]*$|(is|of|by|from) -[ ,;]| {2}| [,.;]", answer.sentence)
    for table in (answer.table, *answer.more_tables):
        assert len(set(table.fields)) == len(table.fields)
        for row in table.rows:
            for cell in (row[name] for name in table.fields):
                assert cell is None or isinstance(cell, str | int) or math.isfinite(cell)
            texts += [form(row) for c in table.columns for form in (c.show, c.brief) if form]
    for plot in answer.plots:
        texts.append(plot.title)
        for series in plot.series if isinstance(plot, Plot) else ():
            assert len(series.x) == len(series.y)
        if draw:
            assert 0 < len(draw_plot(plot, 60, 14, DrawingStyle("ascii"))) <= 14
    assert not [text for text in texts if NOT_A_NUMBER.search(text)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", [view for view in VIEWS if view not in ("revisions", "tuning")])
@pytest.mark.slow
def test_an_answer_or_a_reason(view):
    answered = 0
    for case in CASES:
        rng = np.random.default_rng(case)
        trials, names = degenerate(rng), [option.name for option in VIEWS[view].options]
        trials = with_traces(trials, rng) if view == "anytime" else trials
        chosen = {name: one_of(rng, OPTIONS[name]) for name in names if rng.random() < 0.2}
        if view == "anytime" and case % 2:
            chosen["target"] = one_of(rng, OPTIONS["target"])
        if view == "hypotheses":
            chosen["expect"] = one_of(rng, OPTIONS["expect"])
        for request in (Request(), Request.of(**chosen)):
            try:
                check(analyze(view, trials, request), draw=case % 40 == 0)
                answered += 1
                for suggestion in next_designs(trials, request) if view == "plan" else ():
                    design, problems = read_design(
                        to_document(suggestion.design), trials.design.directory
                    )
                    assert problems == [] and design_points(design)
            except InputError as error:
                assert all(problem.remedy for problem in error.problems), (case, str(error))
                assert not NOT_A_NUMBER.search(str(error)), case
            except Exception as error:
                error.add_note(f"case {case}, {request}")
                raise
    assert answered > len(CASES) / 10
