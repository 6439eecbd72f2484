"""tuiexp completion"""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that gives a shell tab completion.

    For bash, put this in ~/.bashrc: eval "$(tuiexp completion bash)"
    """
    click.echo(
        _SHELLS[shell](context.find_root().command, {}, "tuiexp", "_TUIEXP_COMPLETE").source()
    )
