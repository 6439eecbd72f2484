"""The command group: it finds subcommands, opens the interface, and reports bad input."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from tuiexp import __version__
from tuiexp.errors import InputError, RunError, describe_os_error, input_error, suggest
from tuiexp.options import as_flag, spell_options
from tuiexp.text import printable

MODULES = {
    **{name: name for name in ("race", "bisect")},
    **{name: name for name in ("new", "check")},
    "try": "trying",
    **{name: name for name in ("run", "resume", "status", "stop", "replay")},
    **{
        name: name
        for name in (
            "analyze",
            "profile",
            "report",
            "plan",
            "diff",
            "reproduce",
            "programs",
            "completion",
        )
    },
    "import": "importing",
}
"""Each subcommand, and the module of this package whose `command` it is."""


def print_message(message: object) -> None:
    """A message for people, on standard error. Users' words in it stay plain text."""
    for line in spell_options(str(message), as_flag).split("\n"):
        click.echo(printable(line), err=True)


def print_result(line: object) -> None:
    """A line on standard output. A script gets it exactly, and a terminal can't obey any of it."""
    click.echo(printable(line) if sys.stdout.isatty() else line, color=True)


def complete_design(_: click.Context, __: object, incomplete: str) -> list[CompletionItem]:
    """Files, which the shell lists, or else the examples. Bash can't mix the two."""
    import glob

    from tuiexp.design.file import EXAMPLES

    names = sorted(p.stem for p in EXAMPLES.glob("*.toml") if p.stem.startswith(incomplete))
    if glob.glob(f"{glob.escape(incomplete)}*") or not names:
        return [CompletionItem(incomplete, type="file")]
    return list(map(CompletionItem, names))


class _Group(click.Group):
    """The subcommands, each imported on use. Any other word opens the interface."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        command: click.Command = import_module(f"tuiexp.cli.{MODULES[cmd_name]}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in MODULES:
            return super().resolve_command(ctx, args)
        return "", _open, args

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return super().shell_complete(ctx, incomplete) or complete_design(ctx, None, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            print_message(error.message(as_flag))
            ctx.exit(2)
        except RunError as error:
            print_message(error.message(as_flag))
            ctx.exit(1)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            print_message(f"{describe_os_error(error)}.")
            ctx.exit(2 if error.filename else 1)


_no_mouse = click.option("--no-mouse", is_flag=True, help="Leave selecting text to the terminal.")


@click.group(
    cls=_Group,
    invoke_without_command=True,
    subcommand_metavar="[DESIGN | RUN | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@_no_mouse
@click.version_option(__version__, message="tuiexp %(version)s")
@click.pass_context
def tuiexp(context: click.Context, no_mouse: bool) -> None:
    """A terminal workbench for experiments on algorithms.

    Without a command it opens the full-screen interface: the start screen, a design's form, or
    a run. To begin, open an example or race two commands:

    \b
    tuiexp mtf-vs-transpose
    tuiexp race 'gzip -1 -c /bin/sh' 'gzip -9 -c /bin/sh'
    """
    if context.invoked_subcommand is None:
        _interface(None, no_mouse)


@click.command(hidden=True)
@click.argument("target", type=click.Path())
@_no_mouse
@click.pass_context
def _open(context: click.Context, target: str, no_mouse: bool) -> None:
    """Open a design or a run in the full-screen interface."""
    from tuiexp.design.file import find_design

    if not (path := find_design(target)).exists():
        remedy = "Check the path." if "." in target or "/" in target else suggest(target, MODULES)
        raise input_error(target, "there is no such command, design or run", remedy)
    _interface(path, no_mouse or context.find_root().params["no_mouse"])


def _interface(target: Path | None, no_mouse: bool) -> None:
    from tuiexp.tui.launch import run_interface

    sys.exit(run_interface(target, mouse=not no_mouse))
