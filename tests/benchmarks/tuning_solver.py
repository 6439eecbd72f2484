"""Tuning MiniSat for PAR10 beside irace with capping: what each reaches, and in how much time.

Both tune on 30 random formulas, and are scored on 100 others. Times are MiniSat's CPU time.
MiniSat and irace come from Debian's minisat and r-cran-irace.
"""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path
from typing import ClassVar

import numpy as np
from figures import Figure
from support import run_design
from tuning import HERE, irace_space, peer
from tuning_problems import Problem

from tuiexp.analysis.views import analyze
from tuiexp.analysis.views.tuning.run import TuningRun
from tuiexp.design.status import OK
from tuiexp.store.trials import load_trials

VARIABLES, CLAUSES, TESTS = 175, 746, range(101, 201)
LIMIT, IRACE_SECONDS, BUDGET, SEEDS = 1, 60, 720, range(1, 6)
OVERRUN = 0.02
"""The most by which tuiexp lets a trial pass a limit on CPU time, which it samples."""
COMMAND = (
    "minisat -verb=0 {luby} -var-decay={var_decay} -cla-decay={cla_decay} -rnd-freq={rnd_freq} "
    "-rinc={rinc} -rfirst={rfirst} -phase-saving={phase} -ccmin-mode={ccmin} {instance}.cnf"
)


class MiniSat(Problem):
    """Eight of its options, with its defaults as the baseline, on random 3-SAT at the threshold."""

    TUNE: ClassVar = {
        "luby": ["-luby", "-no-luby"],
        "var_decay": "0.6..0.999",
        "cla_decay": "0.6..0.9999",
        "rnd_freq": "0.0..0.3",
        "rinc": "1.1..4.0",
        "rfirst": "10..1000 log",
        "phase": "0..2",
        "ccmin": "0..2",
    }
    BASELINE: ClassVar = dict(zip(TUNE, ("-luby", 0.95, 0.999, 0.0, 2.0, 100, 2, 2), strict=True))

    def __init__(self):
        self.seconds = 0.0
        for number in (*range(1, self.instances + 1), *TESTS):
            rng = np.random.default_rng(number)
            clauses = [
                (rng.choice(VARIABLES, 3, replace=False) + 1) * rng.choice([-1, 1], 3)
                for _ in range(CLAUSES)
            ]
            lines = [f"p cnf {VARIABLES} {CLAUSES}", *(f"{a} {b} {c} 0" for a, b, c in clauses)]
            Path(f"{number}.cnf").write_text("\n".join(lines) + "\n")

    def cost(self, instance, seed, bound=LIMIT, **configuration):
        """The CPU seconds of one run, which ends at the bound."""
        words = COMMAND.format(instance=instance, **configuration).split()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        clock, ended = (~process.pid << 3) | 2, threading.Event()  # as clock_getcpuclockid gives

        def watch():
            while not ended.wait(max(bound - time.clock_gettime(clock), 0.001)):
                if time.clock_gettime(clock) >= bound:
                    os.kill(process.pid, signal.SIGKILL)

        watcher = threading.Thread(target=watch)
        watcher.start()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        ended.set()
        watcher.join()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        self.seconds += (seconds := min(usage.ru_utime + usage.ru_stime, bound))
        return seconds

    def par10(self, configuration):
        seconds = np.array([self.cost(test, 0, **configuration) for test in TESTS])
        return np.where(seconds < LIMIT, seconds, 10 * LIMIT).mean()


def by_irace(seed):
    """Its recommendation, and the solver time that it took."""
    problem = MiniSat()
    given = seed, IRACE_SECONDS, 30, "t-test", *(part or "" for part in irace_space(problem))
    return peer(problem, "Rscript", HERE / "tuning_irace.R", *given, LIMIT), problem.seconds


def by_tuiexp(seed, budget=BUDGET):
    """Its recommendation, and the solver time of its search and of its confirmation."""
    text = MiniSat().text(seed, budget).replace('"cost"', '"cpu_time"')
    head = f"command = {json.dumps(COMMAND)}\nexit_codes = [10, 20]\ncpu_limit = {LIMIT}\n"
    trials = load_trials(run_design(head + text, wait=False))
    first, run = analyze("tuning", trials).table.rows[0], TuningRun(trials)
    seconds = [
        rows.columns["cpu_time"].sum() + OVERRUN * (rows.status != OK).sum()
        for rows in (run.searching, run.confirming)
    ]
    return {name: first[name] for name in MiniSat.TUNE}, *seconds


def measure():
    problem, found = MiniSat(), []
    for seed in SEEDS:
        (theirs, their_seconds), (ours, *seconds) = by_irace(seed), by_tuiexp(seed)
        found.append([problem.par10(ours), problem.par10(theirs), sum(seconds), their_seconds])
    ours, theirs, our_seconds, their_seconds = np.median(found, axis=0)
    defaults = problem.par10(problem.BASELINE)
    detail = f"tuiexp {ours:.4f} s, irace {theirs:.4f} s, the defaults {defaults:.4f} s"
    yield Figure("Tuning MiniSat: held-out PAR10", ours / theirs, "x irace's", None, 1, detail)
    detail = f"tuiexp {our_seconds:.0f} s with its confirmation, irace {their_seconds:.0f} s"
    share = our_seconds / their_seconds
    yield Figure("Tuning MiniSat: solver time", share, "x irace's", None, 0.5, detail)
