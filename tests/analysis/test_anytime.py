"""The anytime view and the live plot of traces."""

from dataclasses import replace

import numpy as np
import pytest
from recorded import recorded
from scipy import stats
from support import made_up

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice
from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.analysis.views import Request, analyze, default_views
from tuiexp.design.model import Attribute
from tuiexp.design.status import FAILED, OK, TIMEOUT, WRONG
from tuiexp.errors import InputError
from tuiexp.render.export import plot_text
from tuiexp.store.traces import Traces
from tuiexp.store.trials import load_trials

DESIGN = 'program = "code.py:f"\nindicators = ["moves"]\ntrace = { y = "cost", x = "steps" }\n'


def traced(by_rule, statuses=None, design=DESIGN):
    """Trials from each rule's list of traces, which are lists of x and y."""

    def measure(rule):
        count = len(by_rule[rule])
        return {"moves": np.ones(count), "status": np.array(statuses or [OK] * count)}

    trials = made_up(f"{design}factors.rule = {list(by_rule)}", measure)
    rows = [
        (point, trial, *mark)
        for point, traces in enumerate(by_rule.values())
        for trial, trace in enumerate(traces, 1)
        for mark in trace
    ]
    point, trial, x, y = np.array(rows, float).T
    traces = Traces(point.astype(np.int32), trial.astype(np.int64), x, y)
    return replace(trials, read_traces=lambda: traces)


def walks(seed, drift, count=30):
    rng = np.random.default_rng(seed)
    return [
        list(zip(np.sort(rng.uniform(0, 100, 40)), rng.normal(drift, 1, 40).cumsum(), strict=True))
        for _ in range(count)
    ]


def test_a_trial_that_falls_short_is_censored(ask):
    traces = [
        [(1, 50), (10, 5), (100, 9)],  # it gets worse again, but has been there
        [(1, 50), (30, 4), (100, 1)],
        [(1, 50), (80, 6)],
        [(1, 50), (20, 5), (40, 5)],  # the timeout comes after the target
        [(1, 0)],  # a wrong answer proves nothing, and is charged the longest trial
        [],
    ]
    found = ask("anytime", traced({"a": traces}, [OK, OK, OK, TIMEOUT, WRONG, FAILED]), target=5)
    (row,) = found.table.rows
    share = stats.binomtest(3, 6).proportion_ci()
    assert [row[f"reached{end}"] for end in ("", "_low", "_high")] == pytest.approx([0.5, *share])
    assert row["ert"] == pytest.approx((10 + 30 + 80 + 20 + 100 + 100) / 3)
    assert found.sentence.startswith("3 of 6 trials reached cost <= 5. The expected running")
    (curve,) = found.plots[0].series
    assert (curve.x, curve.y) == ([10, 20, 30, 100], pytest.approx([100 / 6, 200 / 6, 50, 50]))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_curves_are_the_quartiles_of_the_best_so_far(ask, sign):
    traces = walks(1, -0.5 * sign)
    found = ask("anytime", traced({"a": traces}, design=DESIGN.replace("cost", "value")))
    (curve,) = found.plots[0].series
    for x, *drawn in list(zip(curve.x, curve.y, curve.low, curve.high, strict=True))[-100::9]:
        best = [sign * min(sign * y for at, y in trace if at <= x) for trace in traces]
        assert drawn == pytest.approx(np.quantile(best, [0.5, 0.25, 0.75]))
    final = [sign * min(sign * y for _, y in trace) for trace in traces]
    (row,) = found.table.rows
    assert row["median"] == pytest.approx(np.median(final))
    assert [row["ci_low"], row["ci_high"]] == list(stats.quantile_test(final).confidence_interval())
    assert found.notes[0].startswith("Lower" if sign > 0 else "Higher")


def test_rivals_get_a_verdict_and_keep_their_traces_through_any_choice(ask):
    trials = traced({"slow": walks(1, -0.5), "fast": walks(2, -1), "stuck": walks(3, 0)})
    assert ask("anytime", trials).sentence.startswith("fast is the lowest")
    found = ask("anytime", trials, target=-20)
    assert "fast is the lowest" in found.sentence and "steps needed" in found.sentence
    _, fast, stuck = found.table.rows
    assert (stuck["reached"], stuck["ert"]) == (0, None) and stuck["ert_low"] > 500
    assert ask("anytime", trials, target=-20, where='rule == "fast"').table.rows == [fast]
    assert ask("anytime", trials, target=-20, by="rule").table.rows[1]["ert"] == fast["ert"]
    both = merge_trials({"old": traced({"other": walks(4, -1)}), "new": trials})
    assert ask("anytime", both, target=-20).table.rows[2]["ert"] == fast["ert"]
    assert ask("anytime", trials, target=-999).sentence.startswith("No trial reached cost <= -999")


def test_a_timeout_spends_the_whole_limit(ask):
    design = 'program = "code.py:f"\nindicators = ["moves"]\ntrace.y = "cost"\ntimeout = 8\n'
    trials = traced({"a": [[(0.5, 9), (2, 1)], [(0.5, 9)]]}, [OK, TIMEOUT], design)
    assert ask("anytime", trials, target=1).table.rows[0]["ert"] == 10


def test_what_is_refused(ask):
    with pytest.raises(InputError, match="needs traces"):
        ask("anytime", made_up('indicators = ["cost"]', lambda: np.ones(3)))
    with pytest.raises(InputError, match="not a number"):
        ask("anytime", traced({"a": walks(1, -1)}), target=np.nan)


def test_the_live_screen_opens_on_the_view_s_plot(ask):
    text = f'{DESIGN}factors = {{ rule = ["a", "b"], n = [1, 2] }}'
    run = recorded(text, lambda rule, n: np.ones(30))
    lines = [
        f"{rule},{n},{trial},{x},{y}\n"
        for seed, (rule, n) in enumerate(run.points)
        for trial, trace in enumerate(walks(seed, -n), 1)
        for x, y in trace
    ]
    (run.path / "traces.csv").write_text("".join(["rule,n,trial,steps,cost\n", *lines]))
    monitor, choice = RunMonitor(run), replace(first_choice(run), point=run.points.index(("b", 2)))
    live = monitor.plot(monitor.read()[0], choice, lambda: True).plot
    viewed = ask(default_views(run.design)[0], load_trials(run)).plots[1]
    assert [one.name for one in live.series] == ["a", "b"] and live.title.endswith("; n = 2")
    assert plot_text(live, "braille") == plot_text(viewed, "braille")
    assert "░" in plot_text(live, "braille")


def test_a_search_that_runs_until_its_timeout_ends_with_its_final_values(ask):
    text = """program = "code.py:f"\nindicators = ["cost"]\ntrials = 2\ntimeout = 9
        trace.y = "cost"\nfactors.rule = ["a", "b"]"""
    run = recorded(text, lambda rule: {"cost": np.full(2, np.nan), "status": np.full(2, TIMEOUT)})
    lines = "rule,trial,elapsed_time,cost", "a,1,1,9", "a,1,2,4", "a,2,1,4", "b,1,1,20", "b,2,1,20"
    (run.path / "traces.csv").write_text("\n".join(lines))
    found = ask("anytime", load_trials(run))
    assert [(row["rule"], row["median"]) for row in found.table.rows] == [("a", 4), ("b", 20)]
    assert batch_summary(run).sentence == found.sentence
    assert found.sentence.startswith(
        "Undecided: a - b is -16 in every round, but there are too few"
    )


def on_instances(sign=1, more=""):
    """b ends 10% off the best on eleven small instances, and a 1% off it on a huge one."""
    design = f'{DESIGN}factors = {{ rule = ["a", "b"], file = "1..12" }}\n{more}'
    trials = made_up(design, lambda rule, file: np.ones(1))
    rows = []
    for point, (rule, file) in enumerate(trials.points):
        best, off = (1e6, 0.01 * (rule == "a")) if file == 12 else (file, 0.1 * (rule == "b"))
        rows += [(point, 1, 1, best * (1 + sign / 2)), (point, 1, 9, best * (1 + sign * off))]
    point, trial, x, y = np.array(rows, float).T
    traces = Traces(point.astype(np.int32), trial.astype(np.int64), x, y)
    return replace(trials, read_traces=lambda: traces)


@pytest.mark.parametrize(("sign", "better"), [(1, "lower"), (-1, "higher")])
def test_one_large_instance_does_not_decide_the_answer(sign, better):
    answer = analyze("anytime", on_instances(sign), Request.of(better=better))
    assert [row["median"] for row in answer.table.rows] == pytest.approx([0, 10])
    assert answer.sentence.startswith("a ") and "for its instance" in answer.notes[0]
    raw = analyze("anytime", on_instances(sign), Request.of(better=better, best="none"))
    assert raw.table.rows[0]["median"] == 6.5 and not raw.sentence.startswith("a is")
    within = analyze(
        "anytime", on_instances(sign), Request.of(better=better, best="found", target=5)
    )
    assert [row["successes"] for row in within.table.rows] == [12, 1]


def test_a_known_best_counts_unless_a_better_one_was_found():
    trials = on_instances()
    known = Attribute(
        "file", {str(file): file * (0.5 if file < 9 else 3e6) for file in range(1, 12)}
    )
    trials = replace(trials, design=replace(trials.design, attributes={"optimum": known}))
    first, _ = analyze("anytime", trials, Request.of(best="optimum")).table.rows
    assert (first["median"], first["best"]) == pytest.approx((100, 0))
    with pytest.raises(InputError, match="optimum"):
        analyze("anytime", trials, Request.of(best="optimun"))
