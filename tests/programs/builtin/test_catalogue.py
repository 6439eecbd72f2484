import subprocess
import sys
import tracemalloc

import pytest
from click.testing import CliRunner
from programs.builtin.harness import checked, run

from tuiexp.cli.programs import command
from tuiexp.programs.builtin.catalogue import MODULES, built_in


@pytest.mark.parametrize("name", MODULES)
def test_the_command_lists_and_describes_it(name):
    program = built_in(name)
    assert program.name == name
    assert f"\n{name} " in "\n" + CliRunner().invoke(command).output
    described = CliRunner().invoke(command, [name]).output
    indicators = [indicator.name for indicator in program.indicators]
    assert {"cpu_time", "wall_time"} <= set(indicators)
    assert program.examples()
    for word in (*(p.name for p in program.parameters), *indicators, *program.examples()):
        assert f"\n  {word} " in described


def test_declarations_load_no_numpy():
    code = (
        "import sys; from tuiexp.programs.builtin.catalogue import *; "
        "list(map(built_in, MODULES)); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


HUGE = [
    ("coloring", {"n": 10**7}),
    ("coloring", {"n": 10**7, "graph": "crown"}),
    ("coloring", {"n": 10**7, "graph": "geometric"}),
    ("coloring", {"n": 10**7, "graph": "planted", "p": 0, "k": 10**7}),
    ("sorting", {"n": [10, 10**12]}),
    ("dot", {"n": 10**12}),
    ("stream", {"n": 10**12}),
    ("dgemm", {"n": 10**6}),
    ("linpack", {"n": 10**6}),
    ("ptrans", {"n": 10**6}),
    ("graph500", {"scale": 31, "edgefactor": 1000}),
    ("machine", {"order": 10**6}),
]


@pytest.mark.parametrize(("name", "sizes"), HUGE)
def test_a_size_that_cannot_fit_is_refused_before_the_run(name, sizes):
    [problem] = checked(name, **sizes).problems
    assert "of memory" in problem.what


LARGE = [
    ("list-search", {"n": 300_000, "m": 10}),
    ("coloring", {"n": 1000}),
    ("coloring", {"n": 100_000, "p": 0.00001, "implementation": "forbid"}),
    ("coloring", {"n": 1000, "graph": "crown"}),
    ("coloring", {"n": 3000, "graph": "geometric", "algorithm": "tabu", "moves": 10}),
    ("coloring", {"n": 1000, "graph": "planted"}),
    ("coloring", {"n": 3000, "p": 0.001, "add": 60}),
    ("sorting", {"n": 300_000, "algorithm": "merge", "input": "nearly-sorted"}),
    ("dot", {"n": 400_000}),
    ("stream", {"n": 500_000}),
    ("dgemm", {"n": 600}),
    ("linpack", {"n": 700}),
    ("ptrans", {"n": 600}),
    ("graph500", {"scale": 14, "kernel": "sssp", "keys": 2}),
    ("graph500", {"scale": 16, "edgefactor": 1, "keys": 2}),
]


@pytest.mark.parametrize(("name", "sizes"), LARGE)
@pytest.mark.slow
def test_the_estimate_of_memory_is_near_the_truth(name, sizes):
    run(name, **sizes)
    tracemalloc.start()
    try:
        assert run(name, **sizes).messages == []
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.95 * peak < checked(name, **sizes).memory < 4 * peak


@pytest.mark.parametrize("name", ["coloring", "sorting", "dot", "graph500"])
def test_a_trials_counts_depend_only_on_its_key(name):
    counts = [i.name for i in built_in(name).indicators if not i.timed and i.name != "max_rss"]
    small = {
        "coloring": {"algorithm": "tabu", "moves": 500},
        "graph500": {"scale": 6, "edgefactor": 1},
    }
    varied = small.get(name, {"algorithm": "skip-zeros"} if name == "dot" else {})
    first, again, other = (
        [run(name, counts, 5, {"seed": seed}, **varied)[count].tolist() for count in counts]
        for seed in (1, 1, 2)
    )
    assert first == again != other
