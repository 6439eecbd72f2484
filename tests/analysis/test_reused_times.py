"""Reused times, which come from separate runs."""

from dataclasses import replace

import numpy as np
import pytest
from recorded import noise, recorded
from scipy import stats
from support import made_up

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.store.folder import Run
from tuiexp.store.reuse_record import Origin, ReuseRecord, write_reuse_record
from tuiexp.store.trials import load_trials

DESIGN = 'program = "code.py:f"\nindicators = ["cpu_time", "steps"]\ntimed = true\ntrials = 30\n'


def reusing(origins, speeds, slower=1.08):
    """The rule `new` is slower by this factor. `origins` gives each rule's by round."""

    def measure(rule):
        values = (slower if rule == "new" else 1) + noise(seed=len(rule) + ord(rule[0])) / 200
        return {"cpu_time": values, "steps": values, "sitting": np.resize(origins[rule], 30)}

    trials = made_up(f"{DESIGN}factors.rule = {list(origins)}", measure)
    return replace(trials, reference_seconds=speeds)


@pytest.mark.parametrize(
    ("speeds", "margin", "verdict"),
    [((1, 1.01), "3%", "lower"), ((1.1, 1), "12%", "equivalent"), ((0, 1), "10%", "equivalent")],
)
def test_they_are_unpaired_and_the_shift_in_speed_widens_the_margin(ask, speeds, margin, verdict):
    trials = reusing({"old": 1, "new": 2}, speeds)
    found = ask("compare", trials)
    (row,) = found.table.rows
    welch = stats.ttest_ind(*trials.rows.columns["cpu_time"].reshape(2, 30), equal_var=False)
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(welch.confidence_interval())
    assert row["verdict"] == verdict and f"margin of {margin}" in found.method
    assert any("separate runs" in note and margin in note for note in found.notes)
    running = trials.running_stats().comparison(
        "cpu_time", fixed_size=True, reference_seconds=speeds
    )
    assert (running.verdicts.verdict[0], running.verdicts.low[0]) == (
        verdict,
        pytest.approx(row["ci_low"]),
    )
    assert ("are equivalent" in ask("suite", trials).sentence) == (verdict == "equivalent")
    assert any("from 2 runs" in note for note in ask("summary", trials).notes)
    counts = ask("compare", trials, indicator="steps")
    assert counts.method.startswith("Paired t") and "margin" not in counts.method


def test_rivals_that_were_timed_together_are_compared_as_usual(ask):
    grown = [1] * 10 + [2] * 20
    trials = reusing({"old": grown, "new": grown, "added": 2}, (1, 1.5))
    assert "margin of 52%" in ask("compare", trials).method
    method = ask("compare", trials, where='rule != "added"').method
    assert method.startswith("Paired t") and "margin of 2%" in method


def test_an_origin_without_trials_does_not_count_but_one_in_a_merged_run_does(ask):
    trials = reusing({"old": 2, "new": 3}, (5, 1, 1.01))
    assert "margin of 3%" in ask("compare", trials).method
    both = merge_trials({"a": trials, "b": reusing({"old": 1, "new": 1}, (1.2,))})
    assert "margin of 22%" in ask("compare", both, factor="rule").method


def test_a_batch_run_ends_with_the_view_s_verdict_and_note(ask):
    source = reusing({"old": 1, "new": 2}, ())
    text = f'{DESIGN}factors.rule = ["old", "new"]'
    run = recorded(
        text, lambda rule: dict(source.at(int(rule == "new")).columns), reference_seconds=1.1
    )
    header, *lines = (run.path / "trials.csv").read_text().splitlines()
    lines = [f"{line},{1 if line.startswith('old') else 2}\n" for line in lines]
    (run.path / "trials.csv").write_text("".join([f"{header},sitting\n", *lines]))
    write_reuse_record(run, ReuseRecord(run.path, "", (Origin("first", "", 1.0, 1),)))
    ended, viewed = batch_summary(Run(run.path)), ask("compare", load_trials(run))
    assert ended.sentence == viewed.sentence and "equivalent" in ended.sentence
    assert viewed.notes[0] in ended.notes and "differed by 10.0%" in viewed.notes[0]


def test_the_runner_too_decides_skewed_times_by_their_rounds(ask):
    trials = reusing({"old": 1, "new": 2}, (1, 1.1), slower=1.5)
    trials.rows.columns["cpu_time"][3] = 4
    speeds, (row,) = trials.reference_seconds, ask("compare", trials).table.rows
    found = trials.running_stats().comparison("cpu_time", fixed_size=True, reference_seconds=speeds)
    assert (row["verdict"], row["verdict_on"]) == ("lower", "rounds")
    assert (found.verdicts.verdict[0], found.verdicts.p[0]) == ("lower", pytest.approx(row["p"]))
