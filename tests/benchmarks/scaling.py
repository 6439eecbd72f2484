"""The runner with ten times the design points, and with ten times the rows."""

from figures import Figure, run_cost

DESIGN = """
program = "list-search"
indicators = ["list_cost"]
trials = {trials}
[factors]
rule = ["mtf", "transpose"]
{levels}
"""


def tenfold(work, small, large):
    detail = f"{small.wall:.1f} s and {large.wall:.1f} s"
    return Figure(f"{work}, against a tenth", large.wall / small.wall, "times", None, 12, detail)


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
