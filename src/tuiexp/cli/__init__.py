"""The `tuiexp` command. Subcommands import what they need only when they run."""

from tuiexp.cli.group import tuiexp


def main() -> None:
    tuiexp(prog_name="tuiexp")
