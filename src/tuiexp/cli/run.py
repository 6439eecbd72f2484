"""tuiexp run"""

from pathlib import Path

import click

from tuiexp.cli.batch import ProgressPrinter, conclude, running_options, warn_of_crowding
from tuiexp.cli.designs import prepare_and_remark, set_option
from tuiexp.cli.group import complete_design, print_message


@click.command("run")
@click.argument(
    "designs", nargs=-1, required=True, metavar="DESIGN...", shell_complete=complete_design
)
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The new run folder. With several designs, it is the folder that holds their runs. "
    "By default it is under results/.",
)
@click.option(
    "--reuse",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Copy this run's trials wherever nothing has changed, and run only the rest.",
)
@click.option(
    "--redo",
    default="",
    metavar="CONDITION",
    help="With --reuse, run these again: 'solver == \"mine\"', or 'status == \"failed\"'.",
)
@set_option
@running_options
def command(
    designs: tuple[str, ...],
    out: Path | None,
    reuse: Path | None,
    redo: str,
    settings: tuple[str, ...],
    jobs: int | None,
    detach: bool,
    scheduler: str | None,
    wait: bool,
) -> None:
    """Run designs, one after another, and print their summaries.

    A DESIGN is a TOML file or the name of an example. All of them are checked first.
    """
    from tuiexp.api.designs import describe_reuse, with_reuse
    from tuiexp.api.running import run_options, start_runs
    from tuiexp.store.folder import open_run

    options = run_options(jobs, scheduler, wait)
    ready = prepare_and_remark(designs, settings, out, local=not scheduler)
    source = open_run(reuse) if reuse else None
    ready = [with_reuse(design, source, redo, local=not scheduler) for design in ready]
    for description in filter(None, map(describe_reuse, ready)):
        print_message(description)
    warn_of_crowding([design.checked.design for design in ready], options)
    runs = start_runs(ready, options, None if detach else ProgressPrinter())
    conclude(runs, detached=detach)
