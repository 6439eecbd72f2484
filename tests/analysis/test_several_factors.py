"""Pictures and a short headline for a study with rivals and two more factors."""

import textwrap

import numpy as np
import pytest
from recorded import recorded
from support import made_up

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice
from tuiexp.analysis.views import default_views
from tuiexp.render.export import plot_text
from tuiexp.render.plotting.plot import Window, draw_plot
from tuiexp.render.style import DrawingStyle
from tuiexp.store.trials import load_trials

CLUSTERING = {
    "random": 1,
    "sequential": 0.9,
    "strided": 2.5,
    "words": 1.1,
    "pointers": 1.8,
    "floats": 1.3,
}
DESIGN = f"""
program = "code.py:trial"
indicators = ["probes"]
trials = 20
[factors]
table = ["chaining", "linear", "double"]
load = "0.1..0.9 step 0.1"
keys = {list(CLUSTERING)}
"""


def probes(table, load, keys):
    linear = CLUSTERING[keys] * (1 + 1 / (1 - load)) / 2
    return {"chaining": 1.6 + load / 2, "linear": linear, "double": 0.3 + (1 - load) ** -0.5}[table]


@pytest.fixture
def run():
    shared = np.random.default_rng(1).lognormal(0, 0.05, 20)
    return recorded(DESIGN, lambda **levels: probes(**levels) * shared)


def test_the_map_shows_the_true_winner_of_each_setting(ask, run):
    plot = ask("compare", load_trials(run)).plots[0]
    cells = {(x, y): one.name for one in plot.series for x, y in zip(one.x, one.y, strict=True)}
    assert plot.name == "map" and len(cells) == 54
    for (x, y), name in cells.items():
        load, keys = float(plot.x.categories[x]), plot.y.categories[y]
        means = {t: round(probes(t, load, keys), 9) for t in ("chaining", "linear", "double")}
        best = [table for table, mean in means.items() if mean == min(means.values())]
        assert name == (best[0] if len(best) == 1 else "a tie")
    row = next(line for line in plot_text(plot, "ascii").splitlines() if "sequential" in line)
    assert row.split()[2:] == [*"xxxxxx=oo"]


def test_a_rival_keeps_its_marker_when_another_is_left_out(ask, run):
    trials = load_trials(run)
    for view in ("compare", "summary", "growth"):
        plot = ask(view, trials, where='table != "chaining"').plots[0]
        assert {(one.name, one.number) for one in plot.series} == {("linear", 1), ("double", 2)}


@pytest.mark.parametrize("view", ["summary", "growth"])
def test_each_level_of_the_third_factor_has_a_panel_with_every_rival(ask, run, view):
    plot = ask(view, load_trials(run)).plots[0]
    assert len({(one.name, one.panel) for one in plot.series}) == 18
    assert all(f"keys = {keys}" in plot_text(plot, "ascii") for keys in CLUSTERING)
    window = Window(fill=True, panel="keys = floats")
    small = "\n".join(line.plain for line in draw_plot(plot, 80, 14, DrawingStyle(), window))
    assert "keys = floats" in small and "2 of 6 panels" in small


def test_the_panels_and_the_map_are_live(run):
    monitor, choice = RunMonitor(run), first_choice(run)
    means = monitor.plot(monitor.read()[0], choice, lambda: True)
    assert len({one.panel for one in means.plot.series}) == 6 and means.panel == "keys = random"
    assert "map" in monitor.kinds(choice) and batch_summary(run).plots[0].name == "map"


def test_the_headline_has_two_lines_and_the_details_are_kept(ask, run):
    found = ask("compare", load_trials(run))
    assert (
        found.sentence
        == batch_summary(run).sentence
        == (
            "chaining is lowest from load = 0.7, else linear for keys = random, sequential and "
            "words, else double; 2 of 54 settings differ (probes, 20 rounds)."
        )
    )
    assert len(textwrap.wrap(found.sentence, 78)) == 2
    assert "6.7 times higher" in found.notes[-1]
    assert default_views(run.design)[0] == "compare"


def test_figures_have_the_panels_and_the_map(ask, run):
    pytest.importorskip("matplotlib")
    from tuiexp.render.figures import draw_figure

    trials = load_trials(run)
    figure = draw_figure(ask("summary", trials).plots[0])
    assert [axes.get_title("left") for axes in figure.axes] == [f"keys = {k}" for k in CLUSTERING]
    (axes,) = draw_figure(ask("compare", trials).plots[0]).axes
    assert sum(len(line.get_xdata()) for line in axes.lines) == 54


def test_a_rivals_own_parameter_names_its_series_and_not_a_panel(ask):
    text = """
    indicators = ["cost"]
    factors = { method = ["tabu", "greedy"], tenure = [1, 5], n = [1, 2, 4], kind = ["a", "b"] }
    when.tenure = 'method == "tabu"'
    """
    plot = ask("summary", made_up(text, lambda n, **_: n + np.arange(3.0))).plots[0]
    assert {one.panel for one in plot.series} == {"kind = a", "kind = b"}
    assert len({one.name for one in plot.series}) == 3
