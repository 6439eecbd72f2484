"""tuiexp run"""

from pathlib import Path

import click

from tuiexp.cli.batch import ProgressPrinter, conclude, running_options, warn_of_crowding
from tuiexp.cli.designs import prepare_and_remark, set_option
from tuiexp.cli.group import complete_design


@click.command("run")
@click.argument(
    "designs", nargs=-1, required=True, metavar="DESIGN...", shell_complete=complete_design
)
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The new run folder; with several designs, their parent. By default under results/.",
)
@set_option
@running_options
def command(
    designs: tuple[str, ...],
    out: Path | None,
    settings: tuple[str, ...],
    jobs: int | None,
    detach: bool,
    scheduler: str | None,
    wait: bool,
) -> None:
    """Run designs, one after another, and print their summaries.

    A DESIGN is a TOML file or the name of an example. All are checked before any runs.
    """
    from tuiexp.api.running import run_options, start_runs

    options = run_options(jobs, scheduler, wait)
    ready = prepare_and_remark(designs, settings, out, local=not scheduler)
    warn_of_crowding([design.checked.design for design in ready], options)
    runs = start_runs(ready, options, None if detach else ProgressPrinter())
    conclude(runs, detached=detach)
