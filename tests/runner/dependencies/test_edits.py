"""Whatever is edited between a run and its reuse or resumption, no stale trial is kept."""

import os
import random
import shutil
import subprocess
import sys

import pytest
from observed import FUNCTION, preview, results, resumed, reusing, shell, study, write
from support import run_design

from tuiexp.errors import InputError

pytestmark = pytest.mark.usefixtures("project")

CODE = """
import glob, os, subprocess, sys
sys.path.insert(0, "lib")
import helper
import numpy

TABLE = int(open("../outside/table.txt").read())

def f(n):
    try:
        import speedup
    except ImportError:
        speedup = None
    total = 1 * TABLE + helper.VALUE + bool(speedup) + int(open(f"data/{n}.txt").read())
    total += int(numpy.fromfile("data/read-in-c.txt", sep=" ")[0])
    total += int(subprocess.check_output(["./script.sh"]))
    return total + len(glob.glob("inputs/*")) + os.path.exists("override.txt")

if __name__ == "__main__":
    print(f"v={f(int(sys.argv[1]))}")
"""
FILES = {
    "code.py": CODE,
    "lib/helper.py": "VALUE = 1",
    "../outside/table.txt": "1",
    "data/1.txt": "1",
    "data/2.txt": "1",
    "data/read-in-c.txt": "1",
    "inputs/a": "",
    "script.sh": "#!/bin/sh\necho $((1 * $(../outside/binary)))",
    "notes.txt": "",
}
"""The first 1 in each of these adds to a trial's value."""


def compile_binary(value):
    source = f'#include <stdio.h>\nint main(void) {{ puts("{value}"); }}'
    subprocess.run(
        ["cc", "-xc", "-", "-o", "../outside/binary"], input=source, text=True, check=True
    )


def raise_value(name):
    return lambda: write({name: FILES[name].replace("1", "100", 1)})


EDITS = {
    **{name: raise_value(name) for name in FILES if "1" in FILES[name]},
    "../outside/binary": lambda: compile_binary(100),
    "inputs": lambda: write({"inputs/b": ""}),
    "override.txt": lambda: write({"override.txt": ""}),
    "speedup.py": lambda: write({"speedup.py": ""}),
}
COMMAND = f'command = "{sys.executable} -m code_main {{n}}"'


def begin(program, timed):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    write({**FILES, "code_main.py": "import runpy; runpy.run_path('code.py', run_name='__main__')"})
    compile_binary(1)
    design = study(program, timed=timed)
    first = run_design(design)
    assert {row[2:] for row in results(first)} == {("ok", "6")}, first.state().message
    return design, first


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(EDITS)))
def test_after_a_random_edit_reuse_equals_a_fresh_run_and_resuming_names_the_file(seed):
    """The seeds go through every edit. Each draws the kind of run and the length of the chain."""
    rng, (name, edit) = random.Random(seed), list(EDITS.items())[seed]
    design, run = begin(rng.choice([FUNCTION, COMMAND]), timed=rng.random() < 0.5)
    write({"notes.txt": "no trial reads this", "unrelated.py": ""})
    for _ in range(rng.randrange(3)):
        run = reusing(design, run)
        assert run.state().reused == 4
    edit()
    assert results(reusing(design, run)) == results(run_design(design)) != results(run)
    with pytest.raises(InputError, match=os.path.basename(name)):
        resumed(run, 3)


@pytest.mark.parametrize("timed", [False, True])
def test_only_the_points_that_used_a_file_depend_on_it(timed):
    write({"1.txt": "v=1", "2.txt": "v=2", "3.txt": "v=3"})
    first = run_design(design := study(shell("cat $1.txt"), timed=timed, trials=5))
    write({"2.txt": "v=20", "3.txt": "v=30"})
    assert preview(design, first).details == "5 trials can be reused, 5 to run. Changed: 2.txt."


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
def test_a_file_that_only_a_later_trial_opens_counts_too(timed):
    write({f"../data/{trial}.txt": "v=1" for trial in range(6)})
    first = run_design(design := study(shell("cat ../data/$2.txt"), timed=timed, trials=5))
    write({"../data/4.txt": "v=2"})
    assert preview(design, first).reused == 0
    with pytest.raises(InputError, match=r"4\.txt"):
        resumed(first, 5)


@pytest.mark.slow
def test_a_copied_project_is_compared_with_its_own_neighbours(monkeypatch, tmp_path):
    write({"../data/table": "v=1"})
    first = run_design(design := study(shell("cd ..; cat data/table")))
    for name in ("project", "data"):
        shutil.copytree(tmp_path / name, tmp_path / "copy" / name)
    monkeypatch.chdir(tmp_path / "copy/project")
    assert preview(design, first).reused == 4
    write({"../data/table": "v=2"})
    assert preview(design, first).reused == 0


@pytest.mark.slow
def test_a_word_that_now_leads_to_another_program_is_a_change(monkeypatch, tmp_path):
    write({"../a/tool": "#!/bin/sh\necho v=1", "../b/tool": "#!/bin/sh\necho v=2"})
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", f"{tmp_path}/a:{path}")
    first = run_design(design := study('command = "tool {n}"'))
    monkeypatch.setenv("PATH", f"{tmp_path}/b:{path}")
    assert preview(design, first).reused == 0
    with pytest.raises(InputError, match="b/tool"):
        resumed(first, 3)


@pytest.mark.slow
def test_an_installed_package_is_known_by_its_list_of_files(monkeypatch):
    site = "../site-packages"
    write({f"{site}/kit/__init__.py": "", f"{site}/kit-1.dist-info/RECORD": "kit/__init__.py,a,1"})
    write({f"{site}/kit-1.dist-info/METADATA": "Name: kit\nVersion: 1\n"})
    monkeypatch.setenv("PYTHONPATH", os.path.abspath(site))
    write({"code.py": "import kit\ndef f(n): return n"})
    first = run_design(design := study(FUNCTION))
    assert preview(design, first).reused == 4
    write({f"{site}/kit-1.dist-info/RECORD": "kit/__init__.py,b,2"})
    assert preview(design, first).reused == 0


@pytest.mark.slow
def test_without_warm_ups_the_files_in_and_beside_the_project_are_still_seen():
    write({"../data/1": "v=1", "../data/2": "v=2"})
    design = study(shell("cat ../data/$1"), timed=True, keys="warmup = 0", trials=1)
    first = run_design(design)
    write({"../data/2": "v=3"})
    assert preview(design, first).reused == 1


@pytest.mark.slow
@pytest.mark.parametrize("named", ["solver", "$TOOLS/solver"])
def test_without_warm_ups_a_program_that_a_script_runs_is_still_seen(
    named, monkeypatch, tmp_path_factory
):
    solver = tmp_path_factory.mktemp("far") / "bin/solver"
    write({solver: "#!/bin/sh\necho v=1", "solve.sh": f'#!/bin/sh\nexec {named} "$@"'})
    for script in (solver, "solve.sh"):
        os.chmod(script, 0o755)
    monkeypatch.setenv("TOOLS", str(solver.parent))
    monkeypatch.setenv("PATH", f"{solver.parent}:{os.environ['PATH']}")
    design = study('command = "./solve.sh {n}"', timed=True, keys="warmup = 0", trials=1)
    first = run_design(design)
    assert preview(design, first).reused == 2
    write({solver: "#!/bin/sh\necho v=2"})
    assert preview(design, first).reused == 0
    with pytest.raises(InputError, match="solver"):
        resumed(first, 3)


def test_a_run_without_a_record_distrusts_every_newer_file():
    write({"table": "v=1"})
    first = run_design(design := study(shell("cat $(echo tab)le")))
    (first.path / "files.csv").unlink()
    write({"table": "v=2"})
    later = first.environment()["started"].timestamp() + 5
    os.utime("table", (later, later))
    assert preview(design, first).reused == 0
    state = resumed(first, 3)
    assert "table was changed after the run began" in state.message
    assert {row[3] for row in results(first)} == {"1"}


@pytest.mark.slow
@pytest.mark.parametrize("program", [FUNCTION, shell("cat $(echo data)/table")])
def test_without_the_tracer_the_files_of_the_project_are_still_seen(untraceable, program):
    write({"data/table": "v=1", "code.py": "def f(n): return int(open('data/table').read()[2:])"})
    first = run_design(design := study(program))
    assert "outside the design's folder" in preview(design, first).details
    write({"data/table": "v=2"})
    assert preview(design, first).reused == 0
    with pytest.raises(InputError, match="data/table"):
        resumed(first, 3)
