"""tuiexp import"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.group import print_message
from tuiexp.text import counted, label

if TYPE_CHECKING:
    from tuiexp.store.folder import Run

_LEVELS_SHOWN = 6


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="The new run folder; by default one under results/.",
)
@click.option(
    "--indicators",
    metavar="A,B",
    multiple=True,
    help="The measured columns. All others, but trial and status, are factors.",
)
def command(file: Path, out: Path | None, indicators: tuple[str, ...]) -> None:
    """Make a run from trials measured elsewhere.

    FILE is a CSV with a row for each trial, or the JSON of hyperfine, Google Benchmark or pyperf.
    """
    import csv

    from tuiexp.importers import SOURCE, import_file

    listed = csv.reader((" ".join(text.split()) for text in indicators), skipinitialspace=True)
    run = import_file(file, out, [name.strip() for names in listed for name in names if name])
    source = run.environment()[SOURCE]
    print_message("\n".join([*_account(run, source["format"]), *source["notes"]]))
    click.echo(run.path)


def _account(run: Run, format: str) -> Iterator[str]:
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
        kind = "" if indicator.kind == "count" else f" (a {indicator.kind})"
        yield f"  indicator  {indicator.name}{unit}{kind}"
