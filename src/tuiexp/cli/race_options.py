"""The flags of `race` and `bisect`, made from the one declaration of a race's options."""

from collections.abc import Callable
from pathlib import Path

import click

from tuiexp.api.race.options import OPTIONS
from tuiexp.cli.batch import F, running_options
from tuiexp.options import as_flag


def race_options(*, bisect: bool = False) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        function = running_options(function)
        for name, declared in reversed(OPTIONS.items()):
            if bisect and not declared.in_bisect:
                continue
            flags = filter(None, (as_flag(name, ""), declared.short))
            function = click.option(
                *flags,
                type=click.Path(path_type=Path) if declared.kind is Path else declared.kind,
                is_flag=declared.kind is bool,
                nargs=len(declared.values.split()) or 1,
                multiple=declared.repeatable,
                metavar=declared.values or None,
                help=declared.help,
            )(function)
        return function

    return decorate
