"""Those of hyperfine's flags that are no options of a race. Each is translated or answered."""

import re
from typing import Any

import click

from tuiexp.errors import input_error

_EXPORTS = "Use --export-markdown, --export-json or --export-csv."
_ANSWERS = {
    ("--style",): "Progress goes to standard error, and NO_COLOR=1 turns colours off.",
    ("--sort",): "Rivals are sorted by their results. With --reference they keep their order.",
    ("--time-unit", "-u"): "Each time is shown with its unit. --export-csv gives seconds.",
    ("--export-asciidoc",): _EXPORTS,
    ("--export-orgmode",): _EXPORTS,
    ("--min-benchmarking-time",): "A race ends once it is decided. Use --min-runs or --seconds.",
}
_SHELL_NAME = re.compile(r"none|default|(\S*/)?(ba|da|z|k|fi)?sh( -\S+)*")
_WITH_EQUALS = {"--shell": "-S", "--ignore-failure": "--ignored-exit-codes"}
"""Flags here that take a value in hyperfine, and the hidden options that take it."""


class RaceCommand(click.Command):
    """A command that also reads hyperfine's flags, and turns them into options of its own."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params += [
            click.Option(["-S", "shell_name"], hidden=True),
            click.Option(["-N", "no_shell"], is_flag=True, hidden=True),
            click.Option(["--ignored-exit-codes"], hidden=True),
            click.Option(["--output"], multiple=True, hidden=True),
            *(
                click.Option(flags, hidden=True, expose_value=False, callback=_answer)
                for flags in _ANSWERS
            ),
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word, following in zip(args, [*args[1:], ""], strict=False):
            flag, equals, value = word.partition("=")
            if equals and flag in _WITH_EQUALS:
                words += [_WITH_EQUALS[flag], value]
            else:
                words.append(
                    "-S" if word == "--shell" and _SHELL_NAME.fullmatch(following) else word
                )
        rest = super().parse_args(ctx, words)
        if not ctx.resilient_parsing:
            _translate(ctx.params)
        return rest


def _answer(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value is not None and not context.resilient_parsing:
        what = "tuiexp doesn't have this flag of hyperfine"
        raise input_error(parameter.opts[0], what, _ANSWERS[tuple(parameter.opts)])


def _translate(options: dict[str, Any]) -> None:
    """Replace the hidden options with those of the race."""
    shell, no_shell = options.pop("shell_name"), options.pop("no_shell")
    if shell not in (None, "none", "default", "sh", "/bin/sh"):
        remedy = f"Use --shell alone for sh, or write each rival as \"{shell} -c '...'\"."
        raise input_error("--shell", f"commands can't go through {shell}", remedy)
    options["shell"] |= shell not in (None, "none")
    if options["shell"] and (no_shell or shell == "none"):
        raise input_error("--shell", "-N asks for no shell", "Keep one of the two.")
    if (codes := options.pop("ignored_exit_codes")) is not None:
        options["ignore_failure"] = True
        if codes != "all-non-zero":
            options["set"] += (f"exit_codes=0,{codes}",)
    outputs = set(options.pop("output"))
    options["show_output"] |= "inherit" in outputs
    if "null" in outputs:
        what = "output always goes to a pipe, since many programs skip work for /dev/null"
        raise input_error("--output", what, "Remove this, or use --shell and '> /dev/null'.")
    if outputs - {"pipe", "inherit"}:
        remedy = "Use --shell and '> FILE', or store each trial's with --set keep_output=true."
        raise input_error("--output", "output always goes to a pipe", remedy)
    if options["input"] == "null":
        options["input"] = None
