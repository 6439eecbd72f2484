"""tuiexp try"""

import sys
from pathlib import Path

import click

from tuiexp.cli.designs import prepare_and_remark, set_option
from tuiexp.cli.group import complete_design, print_message
from tuiexp.cli.replay import print_trial
from tuiexp.errors import RunError


@click.command("try")
@click.argument("source", metavar="DESIGN", shell_complete=complete_design)
@set_option
@click.option("--write-pace", type=click.Path(path_type=Path), hidden=True)
def command(source: str, settings: tuple[str, ...], write_pace: Path | None) -> None:
    """Run one trial of each rival at the smallest size, and show what it prints and returns.

    Compiled code has its indices checked. Nothing is saved.
    """
    from tuiexp.analysis.live.failures import brief_message
    from tuiexp.design.points import describe_point
    from tuiexp.runner.replay import TrialRuns

    checked, results = prepare_and_remark([source], settings)[0].checked, []
    trials = TrialRuns(checked)

    def announce(point: int) -> None:
        print_message(f"Trying {describe_point(checked.design, checked.points[point])}:")

    try:
        for result in trials.each_rival(announce):
            print_trial(result, brief_message(result.message))
            results.append(result)
    except RunError as error:
        raise RunError(brief_message(error.args[0])) from None
    failed = any(result.status != "ok" for result in results)
    if write_pace and not failed:  # for the form's estimate
        write_pace.write_text(str(trials.seconds_per_trial(results)))
    sys.exit(failed)
