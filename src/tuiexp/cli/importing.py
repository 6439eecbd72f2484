"""tuiexp import"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.group import print_message
from tuiexp.importers.formats import KNOWN_FORMATS
from tuiexp.text import counted, label

if TYPE_CHECKING:
    from tuiexp.store.folder import Run

_LEVELS_SHOWN = 6


@click.command("import", epilog=KNOWN_FORMATS)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The new run folder. By default it is under results/.",
)
@click.option(
    "--indicators",
    metavar="A,B",
    multiple=True,
    help="The columns that hold measurements. The others are factors, except trial and status.",
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="The time limit that the trials ran with. Without it, a note says what is assumed.",
)
@click.option(
    "--rivals",
    metavar="A,B",
    multiple=True,
    help="The columns that are solvers, in a table with a column for each. They are usually "
    "found without this.",
)
def command(
    file: Path,
    out: Path | None,
    indicators: tuple[str, ...],
    timeout: float | None,
    rivals: tuple[str, ...],
) -> None:
    """Make a run from trials measured elsewhere.

    FILE is a table with a row for each trial or a column for each solver, or what a benchmarking
    tool exported. It may be gzipped.
    """
    from tuiexp.importers.import_files import SOURCE, read_file, save_import
    from tuiexp.importers.result_file import ImportOptions, listed_names

    options = ImportOptions(listed_names(*indicators), timeout, listed_names(*rivals))
    run = save_import(read_file(file, options), out)
    source = run.environment()[SOURCE]
    print_message("\n".join([*_description(run, source["format"]), *source["notes"]]))
    click.echo(run.path)


def _description(run: Run, format: str) -> Iterator[str]:
    """Lines that show how the file was read."""
    design, state = run.design, run.state()
    unfinished = f" ({state.failed:,} failed, {state.timeouts:,} timed out)"
    yield (
        f"Imported from {format}: {counted(state.done, 'trial')}"
        f"{unfinished if state.failed or state.timeouts else ''} "
        f"at {counted(len(run.points), 'design point')}, "
        f"{'paired by trial number' if design.paired else 'unpaired'}."
    )
    for factor in design.factors:
        levels = [label(level) for level in factor.levels[:_LEVELS_SHOWN]]
        more = f", ... ({len(factor.levels):,} levels)" if len(factor.levels) > len(levels) else ""
        yield f"  factor     {factor.name}: {', '.join(levels)}{more}"
    for indicator in run.indicators.values():
        unit = f" in {indicator.unit}" if indicator.unit else ""
        kind = {"count": "", "text": " (text)"}.get(indicator.kind, f" (a {indicator.kind})")
        yield f"  indicator  {indicator.name}{unit}{kind}"
