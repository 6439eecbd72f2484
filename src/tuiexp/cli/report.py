"""tuiexp report"""

from pathlib import Path

import click

from tuiexp.cli.group import print_result


@click.command("report")
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RUN...")
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="The .md or .html file to write, or - to print. By default, a new report.md in the run.",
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
    """Write up a run, or several in their order, as Markdown or HTML.

    It holds the question, the answers, the figures that carry them, and the set-up.
    """
    from tuiexp.analysis.views import VIEWS, Request
    from tuiexp.errors import require_name
    from tuiexp.render.report.text import report_text
    from tuiexp.render.report.writing import write_report
    from tuiexp.store.folder import open_run

    requests = {require_name(view, VIEWS, "--view", "view"): Request() for view in views}
    opened = list(map(open_run, runs))
    if out == Path("-"):
        click.echo(report_text(opened, requests), nl=False)
    else:
        print_result(write_report(opened, out, requests, figures=figures, overwrite=force))
