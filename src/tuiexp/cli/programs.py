"""tuiexp programs"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.text import label, printable

if TYPE_CHECKING:
    from tuiexp.programs.interface import Parameter, Program


def _complete(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    from tuiexp.programs.builtin.catalogue import MODULES

    return [name for name in MODULES if name.startswith(incomplete)]


@click.command("programs")
@click.argument("name", required=False, shell_complete=_complete)
def command(name: str | None) -> None:
    """List the built-in programs, or describe one.

    NAME may also be file.py:function, which is read without being run.
    """
    from tuiexp.programs.builtin.catalogue import MODULES, built_in
    from tuiexp.programs.named import named_program

    page = click.HelpFormatter(max_width=100)
    if name is None:
        page.write_dl([(known, built_in(known).help.partition("\n")[0]) for known in MODULES])
        page.write_paragraph()
        page.write_text("For parameters, indicators, method and examples: tuiexp programs NAME")
    else:
        _describe(named_program(name, Path.cwd()), page)
    click.echo(page.getvalue(), nl=False)


def _describe(program: Program, page: click.HelpFormatter) -> None:
    from tuiexp.programs.builtin.declaration import BuiltIn

    summary, _, details = f"{program.name}: {program.help}".removesuffix(": ").partition("\n")
    page.write_text(printable(summary))
    if details.strip():
        page.write_paragraph()
        for line in details.strip().split("\n"):
            page.write_text(printable(line))
    if program.parameters:
        with page.section("Parameters"):
            page.write_dl([(printable(p.name), printable(_about(p))) for p in program.parameters])
    with page.section("Indicators"):
        page.write_dl(
            [(printable(i.name), i.help + (i.unit and f" ({i.unit})")) for i in program.indicators]
        )
    if isinstance(program, BuiltIn):
        for heading, text in program.notes().items():
            with page.section(heading):
                page.write_text(text)
        with page.section("Examples, for tuiexp run NAME"):
            page.write_dl(list(program.examples().items()))


def _about(parameter: Parameter) -> str:
    from tuiexp.programs.validation import describe_accepted

    default = "" if parameter.default is None else f"; default {label(parameter.default)}"
    return f"{parameter.help.rstrip('.')} ({describe_accepted(parameter)}{default})".strip()
