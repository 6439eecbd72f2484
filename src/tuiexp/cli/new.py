"""tuiexp new"""

import shlex
from pathlib import Path

import click

from tuiexp.cli.group import print_message, print_result

_STARTERS = {"function": ".py", "c": ".c"}


@click.command("new")
@click.argument("kind", required=False)
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    help="The design file. For the kinds with a source file, the folder to write both in.",
)
def command(kind: str | None, out: Path | None) -> None:
    """Write a working design to start from, or list the kinds.

    The kinds "function" and "c" also write a source file to put your own algorithms in.
    """
    from tuiexp.design.file import save_document
    from tuiexp.design.templates import TEMPLATES
    from tuiexp.errors import input_error, require_name
    from tuiexp.programs.function.starter import write_starter

    kinds = {name: template.help for name, template in TEMPLATES.items()}
    kinds["function"] = "A Python file for your own algorithms, and its design."
    kinds["c"] = "A small C benchmark with two rivals, and a design that varies compiler flags."
    if kind is None:
        page = click.HelpFormatter()
        page.write_dl(list(kinds.items()))
        click.echo(page.getvalue(), nl=False)
        return
    if (kind := require_name(kind, kinds, "KIND", "kind of design")) in _STARTERS:
        path = write_starter(out or Path(), _STARTERS[kind])
    else:
        if (path := out or Path(f"{kind}.toml")).exists():
            raise input_error(str(path), "this exists already", "Choose another name with --out.")
        save_document(path, TEMPLATES[kind].document)
    print_result(path)
    print_message(f"Open it in the form: tuiexp {shlex.quote(str(path))}")
