from pathlib import Path

import pytest
from support import run_design

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.race_result import race_result
from tuiexp.analysis.views import analyze
from tuiexp.runner import reference_workload
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.runner.reference_workload import ReferenceWorkload, pooled_reference
from tuiexp.store.trials import load_trials


def test_it_follows_a_lasting_slowdown_ignores_a_spike_and_stays_cheap(monkeypatch):
    now, cost = 0.0, 0.001

    def compress(_):
        nonlocal now
        now += cost

    monkeypatch.setattr(reference_workload.zlib, "compress", compress)
    workload = ReferenceWorkload(lambda: now, None)
    assert workload.typical_seconds == 0
    for step in range(1, 81):
        cost = 0.05 if step == 9 else 0.001 if step <= 40 else 0.002
        workload.sample_if_due(step / 4)
    assert workload.typical_seconds == pytest.approx(0.0015, rel=0.03)
    assert now < 0.04 * 20


@pytest.mark.parametrize(
    ("cpu", "waiting", "cpu_waiting", "speed_drift"),
    [
        (lambda step: 1, lambda step: 50 * (step == 9), 0, 0),
        (lambda step: 1, lambda step: 3, 0.75, 0),
        (lambda step: 1.5 if step > 50 else 1, lambda step: 0, 0, 0.5),
    ],
)
def test_it_tells_waiting_from_drift_and_from_one_stall(
    monkeypatch, cpu, waiting, cpu_waiting, speed_drift
):
    clocks = {"thread_time": 0.0, "monotonic": 0.0}

    def compress(_):
        clocks["thread_time"] += cpu(step) / 1000
        clocks["monotonic"] += (cpu(step) + waiting(step)) / 1000

    monkeypatch.setattr(reference_workload.zlib, "compress", compress)
    for name in clocks:
        monkeypatch.setattr(reference_workload.time, name, lambda name=name: clocks[name])
    workload = ReferenceWorkload(lambda: clocks["monotonic"], None)
    for step in range(1, 81):
        workload.sample_if_due(step)
    found = workload.cpu_waiting, workload.speed_drift
    assert found == pytest.approx((cpu_waiting, speed_drift), abs=1e-6)


def test_a_disturbed_run_says_so_wherever_its_times_are_shown(monkeypatch):
    monkeypatch.setattr(ReferenceWorkload, "cpu_waiting", 0.5)
    run = run_design('command = "true"\nindicators = ["wall_time"]\ntrials = 3')
    for answer in (
        batch_summary(run),
        race_result(run).answer,
        analyze("summary", load_trials(run)),
    ):
        [note] = [note for note in answer.notes if "waited for a CPU" in note]
        assert len(note) <= 78


def test_the_parts_of_a_resumed_run_count_by_their_duration():
    assert pooled_reference(1.0, 30, 2.0, 10) == 1.25
    assert (pooled_reference(0, 30, 2.0, 10), pooled_reference(1.0, 30, 0, 0)) == (2.0, 1.0)


def test_even_one_timed_trial_gets_a_reference_that_is_never_timed_beside_a_trial(monkeypatch):
    sample, overlaps = ReferenceWorkload._sample, []

    def watched(self, span):
        overlaps.append(Path("busy").exists())
        sample(self, span)

    monkeypatch.setattr(ReferenceWorkload, "_sample", watched)
    command = "command = \"sh -c 'touch busy; sleep 0.11; rm busy'\"\ntrials = 1\n"
    run = run_design(command + 'indicators = ["cpu_time"]')
    first = run.state().reference_seconds
    resumed = run_queue([requeue_run(run, 4)], RunOptions())[0].reference_seconds
    assert first > 0 and resumed > 0 and resumed != first
    assert len(overlaps) >= 20 and not any(overlaps)
    assert run_design(command + 'indicators = ["max_rss"]').state().reference_seconds == 0
