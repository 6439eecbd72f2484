"""tuiexp race"""

import sys
from typing import Any

import click

from tuiexp.cli.race_options import race_of, race_options, where_to_run
from tuiexp.cli.race_output import bar_character, has_values, print_ending, print_result, run_race
from tuiexp.errors import input_error


@click.command("race")
@click.argument("rivals", nargs=-1, required=True, metavar="RIVAL...")
@click.option(
    "--revisions",
    metavar="REVS",
    help="Race git revisions: main,. or v1.0..HEAD. A dot is the working tree.",
)
@click.option(
    "--fail-on-regression",
    "gate",
    is_flag=True,
    help="Exit with 0 if no rival is worse than the first, 1 if one is, and 3 if it can't tell.",
)
@race_options
def command(rivals: tuple[str, ...], gate: bool, **options: Any) -> None:
    """Time commands, functions or commits against each other.

    A RIVAL is a command line in quotes, file.py:function or module:function. The race ends when
    the answer is decided and precise. Otherwise it takes 10 seconds, and at least 10 rounds.

    \b
    tuiexp race 'gzip -1 -c in.txt' 'gzip -6 -c in.txt'
    tuiexp race s.py:merge builtins:sorted --make-input random --set n=1000
    tuiexp race ./bench --revisions main,. --setup make --fail-on-regression
    """
    from tuiexp.strategies.race import RACE
    from tuiexp.strategies.regression_check import REGRESSION

    place = where_to_run(options)
    if gate and place["detach"]:
        what = "a run in the background can't set the exit status for --fail-on-regression"
        raise input_error("--detach", what, "Remove one of the two.")
    run = run_race(race_of(rivals, goal=REGRESSION if gate else RACE, **options), **place)
    from tuiexp.analysis.race_result import race_result
    from tuiexp.api.running import keep_as_fixed_design
    from tuiexp.comparison.gate import GateResult

    keep_as_fixed_design(run)
    result = race_result(run, gate=gate, bar=bar_character()) if has_values(run) else None
    if result:
        print_result(result.answer)
    print_ending(run)
    finished = run.state().status == "finished"
    if not gate:
        sys.exit(0 if finished else 1)
    if finished and result and result.gate is not None:
        sys.exit(int(result.gate))
    sys.exit(int(GateResult.UNDECIDED))
