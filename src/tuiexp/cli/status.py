"""tuiexp status"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.batch import progress_text
from tuiexp.cli.group import print_message
from tuiexp.options import as_flag, spell_options
from tuiexp.text import duration, printable

if TYPE_CHECKING:
    from tuiexp.store.folder import Run

_CAUSES = 5


@click.command("status")
@click.argument("run", required=False, type=click.Path(path_type=Path))
def command(run: Path | None) -> None:
    """Show how far a run is, or list the runs under results/.

    RUN may also be a folder of runs.
    """
    from tuiexp.store.folder import RESULTS, find_runs, is_run, open_run

    runs = [] if run and is_run(run) else find_runs(run or RESULTS)
    if run and not runs:
        for line in _details(open_run(run)):
            click.echo(printable(spell_options(line, as_flag)))
    elif not runs:
        print_message("There are no runs under results/. To start one: tuiexp run mtf-vs-transpose")
    width = max((len(printable(found.path)) for found in runs), default=0)
    for found in runs:
        state = found.state()
        click.echo(f"{printable(found.path):<{width}}  {state.status:<11}  {progress_text(state)}")


def _details(run: Run) -> list[str]:
    from tuiexp.analysis.live.failures import failure_lines

    state, design, folder = run.state(), run.design, shlex.quote(str(run.path))
    lines = [design.question] if design.question else []
    lines.append(f"{state.status}: {progress_text(state)}")
    lines += state.message.splitlines()
    if state.live:
        lines.append(f"process {state.pid} on {state.host}, {duration(state.seconds)} so far")
    elif state.status != "finished":
        lines.append(f"To go on: tuiexp resume {folder}")
    return lines + failure_lines(run, _CAUSES)
