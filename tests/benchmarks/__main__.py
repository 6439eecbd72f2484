"""Run every benchmark, or those named: python tests/benchmarks [NAME]..."""

import importlib
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def report(name):
    """Print a benchmark's figures, and exit with status 1 if it missed a target."""
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        for figure in importlib.import_module(name).measure():
            limits = (("at least", figure.at_least), ("at most", figure.at_most))
            target = ", ".join(f"{w} {limit:,.10g}" for w, limit in limits if limit is not None)
            target += "" if figure.met else " (missed)"
            value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
            cells = figure.work, f"{value} {figure.unit}", target, figure.detail
            print(f"| {' | '.join(cells)} |", flush=True)
            met &= figure.met
    sys.exit(not met)


sys.path.append(str(HERE.parent))
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
names = sys.argv[1:] or [
    path.stem for path in sorted(HERE.glob("[!_]*.py")) if "\ndef measure(" in path.read_text()
]
print("| work | measured | target | from |\n|---|---|---|---|", flush=True)
statuses = []
for name in names:
    # A child's peak memory starts at its parent's, so no benchmark may inherit another's.
    process = multiprocessing.get_context("fork").Process(target=report, args=(name,))
    process.start()
    process.join()
    statuses.append(process.exitcode)
sys.exit(any(statuses))
