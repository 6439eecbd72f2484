"""tuiexp replay"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.group import print_message
from tuiexp.errors import input_error
from tuiexp.text import printable

if TYPE_CHECKING:
    from tuiexp.runner.replay import ReplayResult

_LAST_TRIAL = 2**62


@click.command("replay")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--trial", default=1, metavar="K", help="The number of the trial. By default 1.")
@click.option(
    "--at",
    multiple=True,
    metavar="NAME=LEVEL",
    help="Choose the design point. Repeat it for each factor.",
)
def command(run: Path, trial: int, at: tuple[str, ...]) -> None:
    """Run one trial again in the foreground, for debugging.

    It has the same random numbers as in the run, its output is shown, and nothing is saved.
    """
    from tuiexp.runner.replay import find_point, replay
    from tuiexp.store.folder import open_run

    if not 1 <= trial <= _LAST_TRIAL:
        raise input_error("--trial", f"there is no trial {trial}", "Trials are numbered from 1.")
    opened = open_run(run)
    replayed = replay(opened, find_point(opened, at), trial)
    print_trial(replayed, replayed.message)
    sys.exit(replayed.status != "ok")


def print_trial(replayed: "ReplayResult", message: str) -> None:
    click.echo(f"status={replayed.status}")
    for name, value in replayed.values.items():
        if not math.isnan(value):
            click.echo(printable(f"{name}={value!r}".removesuffix(".0")))
    for name, word in replayed.words.items():
        click.echo(printable(f"{name}={word}"))
    if message:
        print_message(message)
