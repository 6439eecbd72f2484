"""The share of a run's time that goes into observing its files, where trials do nothing."""

import threading
import time
from pathlib import Path
from unittest.mock import patch

from figures import Figure
from overhead import CODE, COMMAND
from support import run_design

from tuiexp.runner.dependencies.observed_worker import ObservedWorker
from tuiexp.runner.workers.supervisor import Supervisor


def observing_share(design):
    """The share of an observed worker's time that is outside its trials, after the first task."""
    spent = {"observed": [], "trials": []}

    def timed(run, name):
        def timed_run(self, task, stopping):
            start = time.perf_counter()
            result = run(self, task, stopping)
            spent[name].append((threading.get_ident(), start, time.perf_counter() - start))
            return result

        return timed_run

    with (
        patch.object(ObservedWorker, "run", timed(ObservedWorker.run, "observed")),
        patch.object(Supervisor, "run", timed(Supervisor.run, "trials")),
    ):
        assert run_design(design).state().status == "finished"
    thread, steady, _ = spent["observed"][1]  # other threads may have supervisors of their own
    whole, trials = (
        sum(took for own, start, took in calls if own == thread and start >= steady)
        for calls in spent.values()
    )
    return 100 * (whole - trials) / whole


def measure():
    Path("trivial.py").write_text(CODE)
    function = 'program = "trivial.py:{}"\nindicators = ["y"]\ntrials = {}'
    for work, design in (
        ("a trivial compiled trial", function.format("compiled", 20_000_000)),
        ("a trivial Python trial", function.format("python", 1_500_000)),
        ("a trivial timed command", COMMAND.format("true") + "trials = 4000"),
    ):
        yield Figure(f"observing the files of {work}", observing_share(design), "%", at_most=2)
