"""tuiexp bisect"""

import sys
from typing import Any

import click

from tuiexp.cli.race_options import race_of, race_options, where_to_run
from tuiexp.cli.race_output import has_values, print_ending, print_result, run_race
from tuiexp.errors import input_error
from tuiexp.options import as_flag

_NOT_FOUND = 3


@click.command("bisect")
@click.argument("revisions", metavar="GOOD..BAD")
@click.argument("rival")
@race_options
def command(revisions: str, rival: str, **options: Any) -> None:
    """Find the commit at which performance changed.

    RIVAL is the command or function to time. The last line printed starts with the commit's hash.
    The exit status is 0 if a commit was found, and 3 if there is no change, if it is gradual, or
    if the search could not tell.

    \b
    tuiexp bisect v1.0..HEAD ./bench --setup make
    """
    from tuiexp.strategies.bisection import BISECT

    if ".." not in revisions:
        raise input_error(revisions, "this is not a range", "Write GOOD..BAD, as in v1.0..HEAD.")
    place = where_to_run(options)
    run = run_race(race_of([rival], goal=BISECT, revisions=revisions, **options), **place)
    print_ending(run)
    if not has_values(run):
        sys.exit(1)
    from tuiexp.analysis.views import Request
    from tuiexp.api.analyzer import Analyzer
    from tuiexp.strategies.bisection.policy import BisectionPolicy

    analyzer = Analyzer([run], as_flag)
    print_result(analyzer.answer("revisions", Request()), unbroken=True)
    if run.state().status != "finished":
        sys.exit(1)
    sys.exit(0 if BisectionPolicy.finding(analyzer.trials()).points else _NOT_FOUND)
