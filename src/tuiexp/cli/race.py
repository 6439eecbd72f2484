"""tuiexp race"""

import sys
from typing import Any

import click

from tuiexp.cli.hyperfine_flags import RaceCommand
from tuiexp.cli.race_options import race_options
from tuiexp.cli.race_output import run_race


@click.command("race", cls=RaceCommand)
@click.argument("rivals", nargs=-1, metavar="RIVAL...")
@race_options()
def command(**options: Any) -> None:
    """Time commands, functions or commits against each other.

    A RIVAL is a command line in quotes, file.py:function, module:function or, with --code, a Python
    statement. The race ends when the answer is decided and precise. Otherwise it takes 10 seconds,
    and at least 10 rounds.

    \b
    tuiexp race 'gzip -1 -c in.txt' 'gzip -6 -c in.txt'
    tuiexp race s.py:merge builtins:sorted --make-input random --set n=1000
    tuiexp race --code -s 'x = [1] * 99' '[*x]' 'x.copy()'
    tuiexp race ./bench --revisions main,. --setup make --fail-on-regression
    tuiexp race --benchmarks benchmarks -k parse --revisions main,.
    """
    sys.exit(run_race(**options))
