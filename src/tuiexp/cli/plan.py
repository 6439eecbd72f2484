"""tuiexp plan"""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from tuiexp.analysis.views import VIEWS, Request
from tuiexp.cli.analyze import flag, open_analyzer
from tuiexp.cli.group import print_message
from tuiexp.errors import input_error


@click.command("plan", params=list(map(flag, VIEWS["plan"].data_options)))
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
    from tuiexp.api.run_names import next_design_name
    from tuiexp.api.saved_designs import editable_document, move_document
    from tuiexp.design.file import save_document
    from tuiexp.render.export import free_path
    from tuiexp.render.terminal import print_answer

    if out and os.path.lexists(out):
        raise input_error(str(out), "this exists already", "Choose another name with --out.")
    analyzer, request = open_analyzer([run]), Request.of(**given)
    found = analyzer.next_designs(request)
    if found and not 1 <= choose <= len(found):
        listed = "; ".join(f"{number}: {one.title}" for number, one in enumerate(found, 1))
        raise input_error("--choose", f"there is no design {choose}", f"Choose from {listed}.")
    print_answer(analyzer.answer("plan", request), (), whole="'analyze plan --csv' gives them all")
    if found:
        path = out or free_path(Path(f"{next_design_name(analyzer.runs[0])}.toml"))
        chosen = found[choose - 1]
        document, folder = editable_document(analyzer.runs[0], chosen.design)
        move_document(document, folder, path.parent)
        save_document(path, document)
        print_message(f"Wrote {path}: {chosen.title}.")
        print_message(f"Run it: tuiexp run {shlex.quote(str(path))}")
