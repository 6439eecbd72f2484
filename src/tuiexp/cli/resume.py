"""tuiexp resume"""

from pathlib import Path

import click

from tuiexp.cli.batch import run_and_report, running_options


@click.command("resume")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--trials", type=click.IntRange(1), metavar="N", help="The new total per point.")
@running_options
def command(
    run: Path, trials: int | None, jobs: int | None, detach: bool, scheduler: str | None, wait: bool
) -> None:
    """Go on with a run, or add trials to a finished one."""
    from tuiexp.cli.group import print_message
    from tuiexp.runner.launch import RunOptions, requeue_run
    from tuiexp.store.folder import open_run
    from tuiexp.store.state import send_request

    opened, options = open_run(run), RunOptions(jobs, scheduler, wait)
    if opened.state().status == "paused" and trials is None:
        send_request(run, "go")
        print_message("The paused run goes on, in the process that was running it.")
        return
    run_and_report([requeue_run(opened, trials, options)], options, detached=detach)
