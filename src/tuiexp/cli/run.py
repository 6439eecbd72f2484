"""tuiexp run"""

from pathlib import Path

import click

from tuiexp.cli.batch import run_and_report, running_options
from tuiexp.cli.designs import inspected, set_option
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
    from tuiexp.errors import InputError, Problem
    from tuiexp.runner.launch import RunOptions, queue_new_run
    from tuiexp.store.folder import require_unused

    options = RunOptions(jobs, scheduler, wait)
    stems = [Path(name).stem for name in designs]
    outs = [out] * len(designs)
    if out and len(designs) > 1:
        outs = [out / (s if stems.count(s) == 1 else f"{s}-{i}") for i, s in enumerate(stems, 1)]
    checked_designs, problems = [], list[Problem]()
    for name, folder in zip(designs, outs, strict=True):
        try:
            checked_designs.append(inspected(name, settings, folder, local=not scheduler))
            if folder:
                require_unused(folder)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    run_and_report(list(map(queue_new_run, checked_designs, outs, stems)), options, detached=detach)
