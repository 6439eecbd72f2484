"""Whole commands with ten times the design points, rows, instances, rivals or runs."""

import shutil
from pathlib import Path

from figures import Figure, cost_of, run_cost
from support import TUIEXP

DESIGN = """
program = "list-search"
indicators = ["list_cost"]
trials = {trials}
[factors]
rule = ["mtf", "transpose"]
{levels}
"""
SOLVER = """
from zlib import crc32

def solve(rng, solver, instance):
    luck = crc32(f"{solver} {instance}".encode()) / 2**32
    return (1 + solver / 50) * 10 ** (instance % 7 / 2 + luck) * (1 + rng.random() / 10)
"""
STUDY = """
program = "solver.py:solve"
indicators = ["cost"]
trials = 3
factors = {{ solver = "1..{}", instance = "1..{}" }}
outputs = {{ compare = "solver", better = "lower" }}
"""
USES = (
    "analyze suite run",
    "analyze suite run --score rank",
    "analyze compare run",
    "analyze summary run",
    "report run --no-figures",
    "import run/trials.csv --out other",
    "run design.toml --reuse run --out other",
)


def tenfold(work, small, large):
    """The larger of the two ratios: of the times, and of the peaks of memory."""
    ratio = max(large.wall / small.wall, large.memory / small.memory)
    detail = "; ".join(f"{one.wall:.1f} s, {one.memory / 1e6:.0f} MB" for one in (small, large))
    return Figure(f"{work}, against a tenth", ratio, "times", None, 10, detail)


def study(rivals, instances):
    Path("solver.py").write_text(SOLVER)
    costs = {"run": run_cost(STUDY.format(rivals, instances))}
    for use in USES:
        shutil.rmtree("other", ignore_errors=True)
        costs[use] = cost_of(*TUIEXP, *use.split())
    return costs


def studies():
    usual = study(10, 1000)
    for work, size in (("100 rivals", (100, 1000)), ("10,000 instances", (10, 10_000))):
        for use, cost in study(*size).items():
            yield tenfold(f"{work}: {use}", usual[use], cost)


def commands():
    def timed(count):
        Path(f"in{count}").mkdir()
        for number in range(count):
            Path(f"in{count}/{number}.txt").write_text(str(number))
        factors = f'command = ["cat {{file}}", "wc {{file}}"]\nfile = "in{count}/*.txt"'
        return run_cost(f'indicators = ["wall_time"]\ntrials = 1\n[factors]\n{factors}')

    yield tenfold("timing two commands on 3,000 files", timed(300), timed(3000))


def many_runs():
    Path("solver.py").write_text(SOLVER)
    run_cost(STUDY.format(3, 5))
    runs = [shutil.copytree("run", f"all/run-{number}") for number in range(1000)]
    shutil.copytree(
        "all", "few", ignore=lambda at, names: sorted(names)[100:] if at == "all" else []
    )
    yield tenfold("listing 1,000 runs", *(cost_of(*TUIEXP, "status", at) for at in ("few", "all")))
    costs = (cost_of(*TUIEXP, "analyze", "compare", *runs[:count]) for count in (100, 1000))
    yield tenfold("comparing 1,000 runs", *costs)


def measure():
    def points(sizes):
        return run_cost(DESIGN.format(trials=200, levels=f'm = "1..100"\nr = "1..{sizes}"'))

    points(1)  # compiles
    yield tenfold("running 10,000 design points", points(5), points(50))

    small, large = (
        run_cost(DESIGN.format(trials=rows // 10, levels='m = "1..5"')) for rows in (10**6, 10**7)
    )
    yield tenfold("running 10 million rows", small, large)
    detail = f"{small.memory / 1e6:.0f} MB at 1 million"
    work = "the runner's peak memory at 10 million rows"
    yield Figure(work, large.memory / 1e6, "MB", at_most=500, detail=detail)
    yield from studies()
    yield from commands()
    yield from many_runs()
