"""What a trial that does nothing costs, beside SimOpt, AlgBench and hyperfine."""

import json
import os
import statistics
import subprocess
import sys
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
FORKS = """
import os
for _ in range(os.cpu_count() or 1):
    if not os.fork():
        data = b"x" * 50_000_000
        sum(range(10_000_000))
        os._exit(0)
for _ in range(os.cpu_count() or 1):
    os.wait()
"""
"""It keeps every core busy, so that sampling it could only take time away from it."""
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
    def hyperfine(runs):
        return cost_of(*HYPERFINE, "--runs", runs, "true")

    # They take turns, so that a change in the machine's speed meets both.
    turns = [
        [
            (cost(3300).wall - cost(300).wall) / 3000
            for cost in (ours(COMMAND.format("true")), hyperfine)
        ]
        for _ in range(5)
    ]
    wall, theirs = map(statistics.median, zip(*turns, strict=True))
    detail = f"{wall * 1e6:.0f} us a run; {theirs * 1e6:.0f} us"
    work = "a trivial command, against `hyperfine -N --output=pipe`"
    yield Figure(work, wall / theirs, "times its cost", at_most=1.05, detail=detail)

    yield mean_beside_hyperfine("a 50 ms command", "sleep 0.05", 60)
    Path("forks.py").write_text(FORKS)
    forks = f"{sys.executable} -S forks.py"
    yield mean_beside_hyperfine("a command whose processes' memory is sampled", forks, 8)


def mean_beside_hyperfine(work, command, runs):
    mine, theirs = [], []
    for _ in range(3):
        ours(COMMAND.format(command))(runs)
        mine += [float(row["wall_time"]) for row in csv_rows("run/trials.csv")]
        cost_of(*HYPERFINE, "-w", 1, "--runs", runs, "--export-json", "their.json", command)
        theirs += json.loads(Path("their.json").read_text())["results"][0]["times"]
    mine, theirs = statistics.mean(mine), statistics.mean(theirs)
    detail = f"{mine * 1e3:.2f} ms; {theirs * 1e3:.2f} ms"
    apart = 100 * abs(mine / theirs - 1)
    return Figure(f"the mean of {work}, against hyperfine's", apart, "% apart", None, 2, detail)


def measure():
    yield from functions()
    yield from commands()
