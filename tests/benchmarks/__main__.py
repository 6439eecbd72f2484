"""Run every benchmark, or those named: python tests/benchmarks [NAME]..."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

names = sys.argv[1:] or [
    path.stem for path in sorted(HERE.glob("[!_]*.py")) if "\ndef measure(" in path.read_text()
]
print("| work | measured | target | from |\n|---|---|---|---|")
missed = 0
for name in names:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        for figure in importlib.import_module(name).measure():
            limits = (("at least", figure.at_least), ("at most", figure.at_most))
            target = ", ".join(f"{w} {limit:,.10g}" for w, limit in limits if limit is not None)
            value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
            target += "" if figure.met else " (missed)"
            print(
                f"| {figure.work} | {value} {figure.unit} | {target} | {figure.detail} |",
                flush=True,
            )
            missed += not figure.met
sys.exit(bool(missed))
