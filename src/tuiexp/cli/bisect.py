"""tuiexp bisect"""

import sys
from typing import Any

import click

from tuiexp.cli.hyperfine_flags import RaceCommand
from tuiexp.cli.race_options import race_options
from tuiexp.cli.race_output import run_race
from tuiexp.errors import input_error


@click.command("bisect", cls=RaceCommand)
@click.argument("revisions", metavar="GOOD..BAD")
@click.argument("rival", required=False)
@race_options(bisect=True)
def command(revisions: str, rival: str | None, **options: Any) -> None:
    """Find the commit at which performance changed.

    RIVAL is the command or function to time. The last line printed starts with the commit's hash.
    The exit status is 0 if a commit was found, and 3 if there is no change, if it is gradual, or
    if the search could not tell.

    \b
    tuiexp bisect v1.0..HEAD ./bench --setup make
    tuiexp bisect v1.0..HEAD --benchmarks benchmarks -k test_parse
    """
    if ".." not in revisions:
        raise input_error(revisions, "this is not a range", "Write GOOD..BAD, as in v1.0..HEAD.")
    rivals = [] if rival is None else [rival]
    sys.exit(run_race(rivals=rivals, bisect=True, revisions=revisions, **options))
