"""What a trial that does nothing costs, beside SimOpt, AlgBench and hyperfine."""

import json
import os
import statistics
import subprocess
from pathlib import Path

from figures import Figure, cost_of, python_with, run_cost
from support import csv_rows

PEERS = ("simoptlib==1.2.4", "algbench==2.4.1")
CODE = """
from numba import njit

def python(rng):
    return rng.random()

compiled = njit(cache=True)(python)
"""
HYPERFINE = ("hyperfine", "-N", "--output=pipe")
COMMAND = 'indicators = ["wall_time"]\ncommand = "{}"\n'


def peer_costs(**variables):
    """The peers pin their own numpy, so they get an environment of their own."""
    python = python_with("peers", *PEERS)
    command = [python, Path(__file__).with_name("peers.py")]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | variables)
    return json.loads(done.stdout.lstrip(b"."))


def marginal(cost_at, trials):
    """Wall and CPU seconds of one trial: the median of three, with start-up taken off."""
    few = trials // 10
    pairs = [(cost_at(few), cost_at(trials + few)) for _ in range(3)]
    wall = statistics.median(big.wall - small.wall for small, big in pairs)
    return wall / trials, statistics.median(big.cpu - small.cpu for small, big in pairs) / trials


def ours(design):
    return lambda trials: run_cost(f"trials = {trials}\n{design}", "--jobs", 1)


def functions():
    Path("trivial.py").write_text(CODE)
    peers, rust = peer_costs(), peer_costs(MRG32K3A_BACKEND="rust")["SimOpt"]
    theirs = ", ".join(f"{name} {seconds * 1e6:.1f} us" for name, seconds in peers.items())
    kinds = (("compiled", 20_000_000, 1_000_000, 25), ("python", 1_000_000, 50_000, 2))
    for kind, trials, least_rate, least_gain in kinds:
        wall, cpu = marginal(ours(f'program = "trivial.py:{kind}"\nindicators = ["y"]'), trials)
        work, detail = f"a trivial {kind.replace('py', 'Py')} trial", f"{cpu * 1e6:.3g} us of CPU"
        yield Figure(f"{work}, one worker", 1 / wall, "a second", at_least=least_rate)
        yield Figure(
            f"{work}, against the better of SimOpt and AlgBench",
            min(peers.values()) / cpu,
            "times less",
            at_least=least_gain,
            detail=f"{detail}; {theirs}",
        )
        yield Figure(
            f"{work}, against SimOpt with its optional Rust generator",
            rust / cpu,
            "times less",
            at_least=2,
            detail=f"{detail}; {rust * 1e6:.1f} us",
        )


def commands():
    wall, _ = marginal(ours(COMMAND.format("true")), 5000)
    theirs, _ = marginal(lambda runs: cost_of(*HYPERFINE, "--runs", runs, "true"), 5000)
    detail = f"{wall * 1e6:.0f} us a run; {theirs * 1e6:.0f} us"
    work = "a trivial command, against `hyperfine -N --output=pipe`"
    yield Figure(work, wall / theirs, "times its cost", at_most=1.1, detail=detail)

    ours(COMMAND.format("sleep 0.05"))(60)
    mean = float(csv_rows("run/summary.csv")[0]["mean"])
    cost_of(*HYPERFINE, "-w", 1, "--runs", 60, "--export-json", "their.json", "sleep 0.05")
    theirs = json.loads(Path("their.json").read_text())["results"][0]["mean"]
    detail = f"{mean * 1e3:.2f} ms; {theirs * 1e3:.2f} ms"
    work = "the mean of a 50 ms command, against hyperfine's"
    yield Figure(work, 100 * abs(mean / theirs - 1), "% apart", at_most=2, detail=detail)


def measure():
    yield from functions()
    yield from commands()
