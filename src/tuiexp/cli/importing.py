"""tuiexp import"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.group import print_message, print_result
from tuiexp.importers.formats import KNOWN_FORMATS
from tuiexp.text import counted, label

if TYPE_CHECKING:
    from tuiexp.store.folder import Run

_LEVELS_SHOWN = 6


@click.command("import", epilog=KNOWN_FORMATS)
@click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path)
)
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
    help="The columns that hold measurements. They are usually found without this.",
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
    help="The solvers, in a table with one or more columns for each. They are usually "
    "found without this.",
)
@click.option(
    "--column",
    metavar="NAME=ROLE",
    multiple=True,
    help="What a column holds: factor, result, trial, status, rival or instance. Or: ignore.",
)
@click.option(
    "--status",
    metavar="WORD=STATUS",
    multiple=True,
    help="What a word or exit code means: ok, failed, timeout, memout, wrong or skipped.",
)
def command(
    files: tuple[Path, ...],
    out: Path | None,
    indicators: tuple[str, ...],
    timeout: float | None,
    rivals: tuple[str, ...],
    column: tuple[str, ...],
    status: tuple[str, ...],
) -> None:
    """Make a run from trials measured elsewhere.

    FILE is a table with a row for each trial or a column for each solver, or what a benchmarking
    tool exported. It may be gzipped. Several files make the factor 'source'.
    """
    from tuiexp.importers.import_files import IMPORTED, read_files, save_import
    from tuiexp.importers.options import ImportOptions, listed_names

    options = ImportOptions(
        listed_names(*indicators), timeout, listed_names(*rivals), column, status
    )
    run = save_import(read_files(files, options), out)
    source = run.environment()[IMPORTED]
    print_message("\n".join([*_description(run, source["format"]), *source["notes"]]))
    print_result(run.path)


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
        better = f", {indicator.better} is better" if indicator.better and not kind else ""
        yield f"  indicator  {indicator.name}{unit}{kind}{better}"
