"""tuiexp programs"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.text import label, plain

if TYPE_CHECKING:
    from tuiexp.programs.interface import Parameter


@click.command("programs")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the built-in programs, or one's parameters and indicators.

    NAME may also be file.py:function, which is read without being run.
    """
    from tuiexp.programs.builtin.catalogue import MODULES, built_in
    from tuiexp.programs.lookup import named_program

    page = click.HelpFormatter(max_width=100)
    if name is None:
        page.write_dl([(known, built_in(known).help.partition("\n")[0]) for known in MODULES])
    else:
        program = named_program(name, Path.cwd())
        page.write_text("\n".join(map(plain, f"{program.name}: {program.help}".split("\n"))))
        if program.parameters:
            with page.section("Parameters"):
                page.write_dl([(p.name, plain(_about(p))) for p in program.parameters])
        with page.section("Indicators"):
            page.write_dl(
                [(plain(i.name), i.help + (i.unit and f" ({i.unit})")) for i in program.indicators]
            )
    click.echo(page.getvalue(), nl=False)


def _about(parameter: Parameter) -> str:
    from tuiexp.programs.conform import accepts

    default = "" if parameter.default is None else f"; default {label(parameter.default)}"
    return f"{parameter.help.rstrip('.')} ({accepts(parameter)}{default})".strip()
