"""From a mistake on the Run screen to the editor, and to the next run."""

import shlex
import sys
from pathlib import Path

import pytest
from piloted import opened

DESIGN = 'program = "f.py:trial"\nindicators = ["value"]\ntrials = 20\nfactors.n = [10, 100]'
EDITOR = """
import sys, pathlib
line, file = sys.argv[1:]
lines = pathlib.Path(file).read_text().splitlines()
lines[int(line) - 1] = "    return n"
pathlib.Path(file).write_text("\\n".join(lines))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("1 / (n // 1000)", ("A mistake in the code", "> 3 return 1 / (n // 1000)")),
        ("1 / (n // 100)", ("FINISHED", "with n = 10")),
    ],
)
async def test_o_edits_the_line_that_failed_and_r_runs_again(monkeypatch, body, shown):
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", EDITOR]))
    Path("f.py").write_text(f"def trial(n):\n    'A share.'\n    return {body}\n")
    async with opened(DESIGN) as user:
        await user.press("r")
        await user.see("f.py:3, in trial: ZeroDivisionError", *shown)
        await user.press("o")
        await user.until(lambda: Path("f.py").read_text().endswith("return n"))
        await user.press("r")
        await user.see("study-run2", "FINISHED", "[100, 100]", gone="ZeroDivisionError")
