"""When a suite's trial is run again. The machine's readings are made up."""

import pytest

from tuiexp.harness.suites import disturbance
from tuiexp.harness.suites.disturbance import DisturbanceWatch


@pytest.fixture
def repeats(monkeypatch):
    """Gives whether a trial with these readings is run again, after an undisturbed one."""
    watch = DisturbanceWatch()

    def trial(before=1.0, after=1.0, wall=0.002, cpu=0.002, blocks=0):
        monkeypatch.setattr(disturbance, "_reference_seconds", iter([before, after]).__next__)
        monkeypatch.setattr(disturbance, "_times_blocked", iter([0, blocks]).__next__)
        watch.end(watch.start(), wall, cpu)
        return watch.wants_repeat()

    assert not trial()
    return trial


@pytest.mark.parametrize("readings", [{"before": 1.8}, {"after": 1.8}, {"wall": 0.006}])
def test_a_slowed_or_preempted_timing_is_repeated(repeats, readings):
    assert repeats(**readings)


@pytest.mark.parametrize(
    "readings",
    [
        {"wall": 0.05, "cpu": 0.05},  # it is slow now and then
        {"wall": 0.05, "blocks": 1},  # it sleeps, reads, or waits for processes of its own
        {"wall": 0.004, "cpu": 0.008},  # its threads fill the processors
        {"wall": 3, "cpu": 3, "after": 1.8},
    ],
)
def test_a_benchmarks_own_slowness_is_kept(repeats, readings):
    assert not repeats(**readings)


def test_a_machine_that_stays_busy_adds_at_most_half(repeats):
    repeated = sum(repeats(wall=0.006) for _ in range(3000))
    assert 900 < repeated <= 10 + (3000 - repeated) / 2
