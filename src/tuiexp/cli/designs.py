"""What `check` and `run` share: the option that changes a design, and remarks on it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.group import print_message

if TYPE_CHECKING:
    from tuiexp.api.designs import ReadyDesign

set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="Change a key or a parameter: trials=100, n=200, 'm=1..99 step 7', stop.seconds=60.",
)


def prepare_and_remark(
    names: Sequence[str], settings: Sequence[str], out: Path | None = None, *, local: bool = True
) -> list[ReadyDesign]:
    """Check the designs, and print what the user should know about each."""
    from tuiexp.api.designs import prepare_files

    designs = prepare_files(names, settings, out, local=local)
    for name, design in zip(names, designs, strict=True):
        for remark in design.remarks:
            print_message(f"{name}: {remark}")
    return designs
