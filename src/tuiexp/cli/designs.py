"""What `check` and `run` share: naming a design, changing its values, and inspecting it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tuiexp.runner.preflight import CheckedDesign

set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="Change a key or a parameter: trials=100, n=200, 'm=1..99 step 7', stop.seconds=60.",
)


def inspected(
    name: str, settings: Sequence[str], out: Path | None, *, local: bool = True
) -> CheckedDesign:
    """A sound design from a file or an example's name, or a refusal with all its problems."""
    from dataclasses import replace

    from tuiexp.cli.group import print_message
    from tuiexp.design.file import find_design, read_document, with_setting
    from tuiexp.errors import InputError
    from tuiexp.runner.preflight import check_design
    from tuiexp.store.folder import DESIGN, Run, is_run

    path = find_design(name)
    path = path / DESIGN if is_run(path) else path
    document = read_document(path)
    if path.name == DESIGN and is_run(path.parent) and "directory" in document:
        from tuiexp.runner.provenance import relocated_design

        with suppress(InputError):  # the inspection lists its problems
            document["directory"] = str(relocated_design(Run(path.parent)).directory)
    for assignment in settings:
        document = with_setting(document, assignment)
    checked = check_design(document, path.parent, out or Path(), local=local)
    if problems := checked.problems:
        raise InputError(*(replace(p, where=f"{name}: {p.where}".rstrip(": ")) for p in problems))
    for remark in checked.require_valid().remarks(checked.design):
        print_message(f"{name}: {remark}")
    return checked
