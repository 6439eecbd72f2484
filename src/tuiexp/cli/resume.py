"""tuiexp resume"""

from pathlib import Path

import click

from tuiexp.cli.batch import ProgressPrinter, conclude, running_options, warn_of_crowding
from tuiexp.cli.group import print_message


@click.command("resume")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--trials", type=int, metavar="N", help="Extend the run to N trials of each point in all."
)
@running_options
def command(
    run: Path, trials: int | None, jobs: int | None, detach: bool, scheduler: str | None, wait: bool
) -> None:
    """Go on with a run, or add trials to a finished one."""
    from tuiexp.api.running import resume_run, run_options
    from tuiexp.store.folder import open_run

    opened, options = open_run(run), run_options(jobs, scheduler, wait)
    warn_of_crowding([opened.design], options)
    if resume_run(opened, trials, options, None if detach else ProgressPrinter()):
        conclude([opened], detached=detach)
    else:
        print_message("The run was paused, and now goes on in its original process.")
