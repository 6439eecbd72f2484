"""Tables as LaTeX and Markdown."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import made_up

from tuiexp.analysis.views import Request, analyze
from tuiexp.render.export import table_bytes

NASTY = r"""[a]_b&c%d$e#f{g}~h^i\input{x}<j>|k--l"m'n`o"""
DESIGN = f"""
indicators = ["seconds"]
factors = {{ solver = ['''{NASTY}''', "*plain"], file = ["x/1.cnf", "x/2.cnf", "y/3.cnf"] }}
outputs.compare = "solver"
attributes.file = "{{family}}/*"
"""


def exported(view, suffix, **options):
    trials = made_up(DESIGN, lambda solver, file: np.full(2, 2.0 + (solver == NASTY)))
    return table_bytes(analyze(view, trials, Request.of(**options)).table, Path(suffix)).decode()


def test_only_the_best_values_are_bold():
    header, _, best, other = exported("suite", "t.tex").splitlines()[-6:-2]
    assert header.startswith("solver & mean")
    assert best.startswith(r"{}*plain & \textbf{2") and "textbf" not in other
    assert "$-$1" in exported("compare", "t.tex", baseline=NASTY)
    rows = exported("summary", "t.md").splitlines()[2:]
    assert ["**2 s**" in row for row in rows] == [False] * 3 + [True] * 3
    assert r"\<j>\|k" in rows[0]


def test_blocks_are_ruled_off_and_each_has_its_best():
    text = exported("suite", "t.TEX", by="family")
    assert text.count(r"\midrule") == 2 and text.count(r"\textbf{2.00}") == 2


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no TeX")
def test_latex_prints_users_text_as_typed():
    Path("t.tex").write_text(exported("suite", "t.tex"))
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\tiny\input{t}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, check=True)
    text = subprocess.check_output(["pdftotext", "-raw", "paper.pdf", "-"], text=True)
    # The default font draws its underscore as a rule, which is no text.
    assert "b&c%d$e#f{g}" in text and r"i\input{x}<j>|k--l" in text
