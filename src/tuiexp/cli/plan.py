"""tuiexp plan"""

import itertools
import os
import re
import shlex
from pathlib import Path
from typing import Any

import click

from tuiexp.analysis.views import VIEWS, Request, analyze
from tuiexp.cli.analyze import flag
from tuiexp.cli.group import print_message
from tuiexp.errors import input_error
from tuiexp.options import as_flag


@click.command("plan", params=list(map(flag, VIEWS["plan"].options)))
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--choose", default=1, metavar="N", help="Which of the listed designs to write.")
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    metavar="DESIGN",
    help="The new design file. By default it is named after the run.",
)
def command(run: Path, choose: int, out: Path | None, **given: Any) -> None:
    """Size the next experiment from a pilot, and write its design.

    No file is ever replaced. 'tuiexp analyze plan RUN' gives the advice without writing one.
    """
    from tuiexp.analysis.views.plan import next_designs
    from tuiexp.design.file import save_document
    from tuiexp.design.writing import to_document
    from tuiexp.render.terminal import print_answer
    from tuiexp.store.folder import open_run
    from tuiexp.store.trials import load_trials

    if out and os.path.lexists(out):
        raise input_error(str(out), "this exists already", "Choose another name with --out.")
    opened, request = open_run(run), Request(**given)
    trials = load_trials(opened)
    found = next_designs(trials, request)
    if found and not 1 <= choose <= len(found):
        listed = "; ".join(f"{number}: {one.title}" for number, one in enumerate(found, 1))
        raise input_error("--choose", f"there is no design {choose}", f"Choose from {listed}.")
    print_answer(
        analyze("plan", trials, request, as_flag), (), whole="'analyze plan --csv' gives them all"
    )
    if found:
        path, chosen = out or _unused(opened.name), found[choose - 1]
        save_document(path, to_document(chosen.design))
        print_message(f"Wrote {path}: {chosen.title}.")
        print_message(f"Run it: tuiexp run {shlex.quote(str(path))}")


def _unused(run: str) -> Path:
    stem = re.sub(r"(-next(-\d{1,4})?)?(-\d{8}-\d{6}.*)?$", "", run, count=1).lstrip("-")
    paths = (Path(f"{stem}-next{f'-{n}' * (n > 1)}.toml") for n in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))
