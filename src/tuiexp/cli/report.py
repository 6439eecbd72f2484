"""tuiexp report"""

from pathlib import Path

import click


@click.command("report")
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RUN...")
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="By default a new report.md in the run's folder. '-' prints it.",
)
@click.option("--view", "views", multiple=True, metavar="VIEW", help="In place of the design's.")
@click.option("--figures/--no-figures", default=True, help="Draw them, if matplotlib is there.")
@click.option("--force", is_flag=True, help="Let --out replace a file.")
def command(
    runs: tuple[Path, ...], out: Path | None, views: tuple[str, ...], figures: bool, force: bool
) -> None:
    """Write a run's question, answers, design and methods as one Markdown file."""
    from tuiexp.analysis.views import VIEWS, Request
    from tuiexp.cli.analyze import open_analyzer
    from tuiexp.errors import require_name

    requests = {require_name(view, VIEWS, "--view", "view"): Request() for view in views}
    analyzer = open_analyzer(runs)
    if out == Path("-"):
        click.echo(analyzer.report_text(requests), nl=False)
    else:
        click.echo(analyzer.write_report(out, requests, figures=figures, overwrite=force))
