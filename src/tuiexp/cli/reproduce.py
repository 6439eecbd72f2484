"""tuiexp reproduce"""

import sys
from pathlib import Path

import click

from tuiexp.cli.batch import ProgressPrinter
from tuiexp.cli.group import print_result


@click.command("reproduce")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The new run's folder. By default it is under results/.",
)
def command(run: Path, out: Path | None) -> None:
    """Run a run's stored design and code again, and say whether its results hold.

    This runs the code in the folder, so use it only on runs that you trust. It exits with 0 if the
    results hold, 1 if they don't, and 3 if it could not tell.
    """
    from tuiexp.api.reproducing import reproduce
    from tuiexp.api.running import run_options
    from tuiexp.store.folder import open_run

    found = reproduce(open_run(run), out, run_options(), ProgressPrinter())
    for line in str(found).split("\n"):
        print_result(line)
    sys.exit(found.status)
