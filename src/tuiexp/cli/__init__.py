"""The `tuiexp` command. Subcommands import what they need only when they run."""

import os
import sys

from tuiexp.cli.group import tuiexp


def main() -> None:
    # A stream that was closed at the start would lend its number to a lock or a worker's pipe.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 - it lasts as long as we do
    tuiexp(prog_name="tuiexp")
