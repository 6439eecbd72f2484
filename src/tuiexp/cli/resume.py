"""tuiexp resume"""

from pathlib import Path

import click

from tuiexp.cli.batch import carry_out, running_options


@click.command("resume")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--trials", type=click.IntRange(1), metavar="N", help="The new total per point.")
@running_options
def command(
    run: Path, trials: int | None, jobs: int | None, detach: bool, scheduler: str | None, wait: bool
) -> None:
    """Go on with a run, or add trials to a finished one."""
    from tuiexp.cli.group import tell
    from tuiexp.runner.launch import Options, reopen
    from tuiexp.store.folder import open_run
    from tuiexp.store.state import give_order

    opened, options = open_run(run), Options(jobs, scheduler, wait)
    if opened.state().status == "paused" and trials is None:
        give_order(run, "go")
        tell("The paused run goes on, in the process that was running it.")
        return
    carry_out([reopen(opened, trials, options)], options, detached=detach)
