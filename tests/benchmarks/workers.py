"""Two workers against one, on this machine and through Dask."""

from contextlib import closing
from pathlib import Path

from dask_cluster import Cluster
from figures import Figure, run_cost

CODE = """
def trial(n):
    state = 1
    for _ in range(n):
        state = state * 48271 % 2147483647
    return state
"""
DESIGN = 'program = "busy.py:trial"\nindicators = ["y"]\ntrials = 2500\n[fixed]\nn = 100_000'


def speedup(place, least, *options):
    one, two = (run_cost(DESIGN, "--jobs", jobs, *options).wall for jobs in (1, 2))
    detail = f"{one:.1f} s and {two:.1f} s, from command to summary"
    return Figure(f"2 workers against 1, {place}", one / two, "times", least, detail=detail)


def measure():
    Path("busy.py").write_text(CODE)
    yield speedup("local", 1.8)
    with closing(Cluster()) as cluster:
        cluster.worker(), cluster.worker()
        run_cost(DESIGN, "--set", "trials=1000", "--scheduler", cluster.address)  # lets both join
        yield speedup("on Dask", 1.6, "--scheduler", cluster.address)
