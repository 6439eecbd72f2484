"""tuiexp diff"""

from pathlib import Path

import click

from tuiexp.cli.group import print_result


@click.command("diff")
@click.argument("old", type=click.Path(path_type=Path), metavar="RUN")
@click.argument("new", type=click.Path(path_type=Path), metavar="RUN")
def command(old: Path, new: Path) -> None:
    """Show how two runs differ in design, code, environment and answer."""
    from tuiexp.analysis.run_differences import RunDifferences
    from tuiexp.store.folder import open_run

    for line in RunDifferences(open_run(old), open_run(new)).text():
        print_result(line.expandtabs(4))
