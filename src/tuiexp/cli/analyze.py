"""tuiexp analyze"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tuiexp.analysis.declaration import View, ViewOption
from tuiexp.analysis.views import VIEWS, Request
from tuiexp.cli.group import print_message, print_result
from tuiexp.errors import input_error, require_name
from tuiexp.options import as_flag, spell_options
from tuiexp.render.capabilities import STYLES, default_style

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Answer, Heatmap, Plot
    from tuiexp.api.analyzer import Analyzer

_MAX_REGRESSIONS = 10
_SAVE_HELP = "Save the plot (.pdf .png .svg .txt) or the table (.tex .md .csv)."
_METAVARS = {"indicator": "I", "quantity": "I", "factor": "F", "number": "X"}


class _ViewCommands(click.Group):
    """Each view is a subcommand, so that its --help lists its own options alone."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VIEWS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if ctx.resilient_parsing and cmd_name not in VIEWS:
            return None
        return _view_command(VIEWS[require_name(cmd_name, VIEWS, "VIEW", "view")])


@click.command("analyze", cls=_ViewCommands, subcommand_metavar="VIEW RUN...")
def command() -> None:
    """Answer a question from a run's trials.

    Each view prints a table, a plot and a sentence. With several runs, the run is one more factor.
    'tuiexp analyze VIEW --help' lists a view's options.
    """


def open_analyzer(folders: Sequence[Path]) -> Analyzer:
    from tuiexp.api.analyzer import Analyzer
    from tuiexp.store.folder import open_run

    return Analyzer(list(map(open_run, folders)), as_flag)


def flag(option: ViewOption) -> click.Option:
    """A view's option as an option of the command line."""
    kind: Any = click.Choice(option.choices, case_sensitive=False) if option.choices else str
    return click.Option(
        [as_flag(option.name, "")],
        type=float if option.kind == "number" else kind,
        metavar=_METAVARS.get(option.kind),
        help=option.help,
    )


def _view_command(view: View) -> click.Command:
    path = click.Path(path_type=Path)

    @click.command(view.name, help=view.question, params=list(map(flag, view.options)))
    @click.argument("runs", nargs=-1, required=True, type=path, metavar="RUN...")
    @click.option("--csv", is_flag=True, help="Print only the table, as CSV at full precision.")
    @click.option("--table", metavar="N", help="Which table --csv or --save takes.")
    @click.option(
        "--plot",
        default="1",
        metavar="N",
        help="Which plot to show: a number, a name, all or none.",
    )
    @click.option(
        "--style", type=click.Choice(STYLES), help="The characters that plots are drawn with."
    )
    @click.option("--save", type=path, metavar="FILE", help=_SAVE_HELP)
    @click.option("--force", is_flag=True, help="Let --save replace a file.")
    @click.option("--pin", metavar="NOTE", help="Keep this view for the run's report, with a note.")
    def view_command(runs: tuple[Path, ...], **given: Any) -> None:
        from tuiexp.render.export import check_plot_path, names_table

        saves_table = given["save"] and names_table(given["save"])
        if given["save"] and not saves_table:
            check_plot_path(given["save"])
        if given["pin"] is not None and len(runs) > 1:
            raise input_error("--pin", "only a view of a single run can be pinned", "Give one run.")
        if given["table"] and not (given["csv"] or saves_table or given["pin"] is not None):
            what = "this has no effect, as every table is printed"
            raise input_error("--table", what, "Add --csv or --save FILE.tex, or leave it out.")
        request = Request.of(**{option.name: given[option.name] for option in view.options})
        answer = open_analyzer(runs).answer(view.name, request)
        shown = _print_and_save(answer, given)
        if given["pin"] is not None:
            from tuiexp.store.pins import Pin, add_pin

            add_pin(runs[0], Pin(view.name, request.given(), *shown, note=given["pin"]))
        if given.get("fail_on_regression"):
            _check_for_regressions(answer, runs)

    if view.finds_regressions:
        help_text = "Exit with 0 if no rival is worse than the baseline, 1 if one is, 3 if unsure."
        view_command.params.append(
            click.Option(["--fail-on-regression"], is_flag=True, help=help_text)
        )
    return view_command


def _check_for_regressions(answer: Answer, runs: tuple[Path, ...]) -> None:
    """Exit with the check's status, unless it has passed."""
    from tuiexp.api.race.revision_checks import revision_doubt
    from tuiexp.comparison.gate import GateResult
    from tuiexp.store.folder import Run, is_run

    found = answer.regressions or answer.find_doubts()
    result = GateResult.REGRESSION if answer.regression else GateResult.PASSED
    for run in map(Run, filter(is_run, runs)) if answer.regression or not found else ():
        if doubt := revision_doubt(run, result):
            print_message(f"Could not tell: {spell_options(doubt, as_flag)}")
            sys.exit(int(GateResult.UNDECIDED))
    for sentence in found[:_MAX_REGRESSIONS]:
        print_message(f"{'Regression' if answer.regression else 'Could not tell'}: {sentence}")
    if (more := len(found) - _MAX_REGRESSIONS) > 0:
        print_message(f"... and {more:,} more.")
    if found:
        sys.exit(int(GateResult.REGRESSION if answer.regression else GateResult.UNDECIDED))


def _print_and_save(answer: Answer, given: dict[str, Any]) -> tuple[int, int]:
    """Returns the numbers of the plot and the table that were chosen."""
    from tuiexp.render.export import (
        chosen,
        csv_lines,
        names_table,
        numbered,
        plot_bytes,
        require_free,
        save,
        table_bytes,
    )

    style, wanted = given["style"] or default_style(), given["plot"].lower()
    table = numbered((answer.table, *answer.more_tables), given["table"] or "1", "table")
    plots: Sequence[Plot | Heatmap] = answer.plots if wanted == "all" else ()
    if wanted not in ("all", "none") and (answer.plots or wanted != "1" or given["save"]):
        plots = chosen(answer.plots, wanted, "plot")
    if (target := given["save"]) and names_table(target):
        save(target, table_bytes(table, target), overwrite=given["force"])
        print_message(f"Wrote {target}")
    elif target:
        if not plots:
            raise input_error("--save", "there is no plot to save", "Choose one with --plot N.")
        numbered_files = [target.with_stem(f"{target.stem}-{n + 1}") for n in range(len(plots))]
        files = numbered_files if len(plots) > 1 else [target]
        for file in files:
            require_free(file, overwrite=given["force"])
        for file, plot in zip(files, plots, strict=True):
            save(file, plot_bytes(plot, file, style), overwrite=given["force"])
            print_message(f"Wrote {file}")
    numbers = answer.plots.index(plots[0]) + 1 if plots else 0, int(given["table"] or 1)
    if given["csv"]:
        for line in csv_lines(table):
            print_result(line.removesuffix("\n"))
        for note in answer.notes:
            print_message(f"Note: {note}")
        return numbers
    from tuiexp.render.terminal import print_answer

    print_answer(answer, plots, style=style)
    if len(answer.plots) > len(plots) > 0:
        print_message(
            f"There are {len(answer.plots)} plots. Use --plot N to see another, or --plot all."
        )
    return numbers
