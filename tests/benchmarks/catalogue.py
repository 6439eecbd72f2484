"""Greedy beside networkx's, STREAM's triad beside C, and DGEMM beside NumPy.

Each figure of ours is what `tuiexp run` recorded. Both sides take their best of several.
"""

import subprocess
import time
import timeit
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from compiler import compiled_c
from figures import Figure, run_cost
from threadpoolctl import threadpool_limits


def measure():
    yield greedy()
    yield from linear_in_edges()
    yield from triad()
    yield from dgemm()


def recorded(program, indicators, trials, parameters):
    run_cost(f"program = '{program}'\nindicators = {indicators}\ntrials = {trials}\n{parameters}")
    return pl.read_csv("run/trials.csv")


def greedy():
    graph = nx.gnm_random_graph(10_000, 300_000, seed=1)
    edges = "".join(f"e {u + 1} {v + 1}\n" for u, v in graph.edges)
    Path("graph.col").write_text(f"p edge {len(graph)} {len(graph.edges)}\n{edges}")
    trials = recorded("coloring", ["cpu_time", "colors"], 20, "fixed.graph = 'graph.col'")

    def colour():
        return nx.greedy_color(graph, lambda graph, _: range(len(graph)))

    assert max(colour().values()) + 1 == trials["colors"][0]
    ours = trials["cpu_time"].min()
    theirs = min(timeit.repeat(colour, timer=time.process_time, number=1, repeat=10))
    detail = f"{ours * 1e3:.2f} ms against {theirs * 1e3:.0f} ms"
    work = "Greedy on 300,000 edges, beside networkx on the same graph and order"
    return Figure(work, theirs / ours, "times faster", 50, detail=detail)


def linear_in_edges():
    for growing, n, p in (
        ("by density", (2000, 2000), (0.05, 0.5)),
        ("by vertices", (5000, 50_000), (0.008, 0.0008)),
    ):
        costs = []
        for sizes in zip(n, p, strict=True):
            fixed = "fixed = {{ n = {}, p = {} }}".format(*sizes)
            trials = recorded("coloring", ["cpu_time", "edges"], 20, fixed)
            costs.append((trials["cpu_time"] / trials["edges"]).min() * 1e9)
        work = f"Greedy's time from 100,000 to 1 million edges, {growing}"
        detail = f"{costs[0]:.2f} ns, then {costs[1]:.2f} ns an edge"
        exponent = 1 + np.log10(costs[1] / costs[0])
        yield Figure(work, exponent, "as the exponent", 0.85, 1.15, detail)


def triad():
    program, sizes = compiled_c("triad"), [1024, 16_384, 524_288, 16_777_216]
    trials = recorded("stream", ["bandwidth"], 5, f"factors.n = {sizes}")
    for n in sizes:
        ours = trials.filter(n=n)["bandwidth"].max()
        theirs = max(float(subprocess.check_output([program, str(n)])) for _ in range(5))
        work = f"STREAM's triad on {n:,} elements, beside the same loop in C"
        detail = f"{ours:.1f} GB/s against {theirs:.1f} GB/s"
        # Within the first cache, the rate is that of the compiler's loop and not of any memory.
        yield Figure(work, 100 * ours / theirs, "%", None if n == 1024 else 90, detail=detail)


def dgemm():
    n = 2000
    a, b, c = np.random.default_rng(1).random((3, n, n))
    for threads, cores in ((1, "one thread"), (0, "every core")):
        trials = recorded("dgemm", ["gflops"], 8, f"fixed = {{ n = {n}, threads = {threads} }}")
        with threadpool_limits(threads or None):
            seconds = min(timeit.repeat(lambda: np.matmul(a, b, out=c), number=1, repeat=8))
        ours, theirs = trials["gflops"].max(), 2e-9 * n**3 / seconds
        detail = f"{ours:.1f} GFLOP/s against {theirs:.1f} GFLOP/s"
        work = f"DGEMM of order {n:,} on {cores}, beside NumPy's own product"
        yield Figure(work, 100 * ours / theirs, "%", 95, detail=detail)
