"""docs/solver-study.md, followed step by step with small scripts in place of solvers."""

import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from manual.pages import DOCS, blocks, commands
from support import csv_rows

from tuiexp.cli.group import tuiexp

PAGE = (DOCS / "solver-study.md").read_text()
SOLVER = """#!/bin/sh
echo "$0" >> "{log}"
read answer < "$1"
case "$1" in {special} esac
echo "s ${{answer}}ISFIABLE"
exit 10
"""
NEVER_ENDS = "*r56_1*) while :; do :; done;;"
ANSWERS_WRONGLY = "*pigeon*) answer=SAT;;"

pytestmark = pytest.mark.slow


def block(language):
    return next(one.text for one in blocks(PAGE) if one.language == language)


def follow(heading):
    """Run the commands in a section of the page, and return what they print."""
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    lines = [line.removeprefix("tuiexp ") for one in blocks(section) for line, _ in commands(one)]
    assert lines
    return "".join(map(command, lines))


def command(line):
    result = CliRunner().invoke(tuiexp, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_solver(name, special=""):
    path = Path("solvers", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(SOLVER.format(log=Path.cwd() / "calls.log", special=special))
    path.chmod(0o755)


def add_instances(**answers):
    for name, answer in answers.items():
        path = Path("inst", "random" if answer == "SAT" else "pigeon", f"{name}.cnf")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{answer}\n{name}\n")
        with Path("instances.csv").open("a") as file:
            file.write(f"{path.name},{answer}\n")


def calls():
    """How often each solver has run since this was last asked."""
    names = Counter(Path(line).name for line in Path("calls.log").read_text().splitlines())
    Path("calls.log").unlink()
    return names


def outcomes(run):
    rows = csv_rows(f"results/{run}/trials.csv")
    return sorted((row["solver"], row["file"], row["status"], row["answer"]) for row in rows)


def counts(run):
    Path("counts.csv").write_text(command(f"analyze suite results/{run} --table 2 --csv"))
    return {row["solver"]: (row["finished"], row["unique"]) for row in csv_rows("counts.csv")}


def test_the_study_grows_and_gives_its_paper():
    design = Path("study.toml")
    design.write_text(block("toml").replace("cpu_limit = 60", "cpu_limit = 0.3"))
    Path("instances.csv").write_text("instance,known\n")
    add_instances(r150_1="SAT", r200_1="SAT", r42_1="UNSAT", r56_1="UNSAT")
    write_solver("minisat", NEVER_ENDS)
    write_solver("cadical", ANSWERS_WRONGLY)
    follow("Run it")
    assert calls() == {"minisat": 4, "cadical": 4}
    assert Counter(row[2] for row in outcomes("first")) == {"ok": 5, "timeout": 1, "wrong": 2}

    write_solver("picosat", NEVER_ENDS)
    design.write_text(design.read_text().replace('"cadical"]', '"cadical", "picosat"]'))
    add_instances(r250_1="SAT", r72_1="UNSAT")
    follow("Add a solver and instances")
    assert calls() == {"minisat": 2, "cadical": 2, "picosat": 6}

    write_solver("cadical")
    follow("Fix one solver")
    assert calls() == {"cadical": 6}
    command("run study.toml --out results/fresh")
    assert outcomes("final") == outcomes("fresh")
    solved = {"cadical": ("6", "1"), "minisat": ("5", "0"), "picosat": ("5", "0")}
    assert counts("final") == counts("fresh") == solved | {"virtual best": ("6", "")}

    assert "PAR10 of cpu_time by family" in follow("Look at the results")
    follow("Export the tables and figures")
    assert r"cadical & \textbf{6/6} & \textbf{1} &" in Path("paper/solved.tex").read_text()
    assert re.search(r"solver & pigeon .* random .* all ", Path("paper/families.tex").read_text())
    width = re.search(rb"/MediaBox \[ 0 0 (\d+)", Path("paper/cactus.pdf").read_bytes())[1]
    assert int(width) == int(8.5 / 2.54 * 72) and Path("paper/scatter.pdf").exists()
    if shutil.which("pdflatex"):
        Path("paper/paper.tex").write_text(block("latex"))
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "paper"], cwd="paper", capture_output=True
        )
        assert done.returncode == 0 and b"Overfull" not in done.stdout
