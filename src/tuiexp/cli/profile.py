"""tuiexp profile"""

import shutil
from dataclasses import replace
from pathlib import Path

import click

from tuiexp.cli.group import print_message, print_result
from tuiexp.options import as_flag

_FEWEST_ROWS, _MOST_ROWS, _OTHER_LINES = 5, 30, 12


@click.command("profile")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--where", metavar="CONDITION", help="Choose the rivals or the setting: 'n == 1000'.")
@click.option("--csv", is_flag=True, help="Print only the table, as CSV with every function.")
def command(run: Path, where: str | None, csv: bool) -> None:
    """Show where the rivals' time differs, by function.

    It profiles a few extra trials of Python functions, statements or benchmarks, and saves
    nothing. The largest difference comes first.
    """
    from tuiexp.api.profiling import profile
    from tuiexp.render.export import csv_lines
    from tuiexp.render.terminal import print_answer
    from tuiexp.store.folder import open_run

    answer = profile(open_run(run), where).spelled(as_flag)
    if csv:
        for line in csv_lines(answer.table):
            print_result(line.removesuffix("\n"))
        for note in answer.notes:
            print_message(f"Note: {note}")
    else:
        room = min(max(shutil.get_terminal_size().lines - _OTHER_LINES, _FEWEST_ROWS), _MOST_ROWS)
        table = replace(answer.table, rows=answer.table.rows[:room])
        print_answer(replace(answer, table=table), fitted=True)
