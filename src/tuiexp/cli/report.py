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
    help="The file to write, or - to print it. By default it is a new report.md in the run.",
)
@click.option(
    "--view",
    "views",
    multiple=True,
    metavar="VIEW",
    help="Show this view, in place of those that the design asks for.",
)
@click.option(
    "--figures/--no-figures", default=True, help="Draw figures, if matplotlib is installed."
)
@click.option("--force", is_flag=True, help="Let --out replace a file.")
def command(
    runs: tuple[Path, ...], out: Path | None, views: tuple[str, ...], figures: bool, force: bool
) -> None:
    """Write a report on a run, as one Markdown file.

    It holds the question, the answers, the design and the methods.
    """
    from tuiexp.analysis.views import VIEWS, Request
    from tuiexp.cli.analyze import open_analyzer
    from tuiexp.errors import require_name

    requests = {require_name(view, VIEWS, "--view", "view"): Request() for view in views}
    analyzer = open_analyzer(runs)
    if out == Path("-"):
        click.echo(analyzer.report_text(requests), nl=False)
    else:
        click.echo(analyzer.write_report(out, requests, figures=figures, overwrite=force))
