"""tuiexp stop"""

import time
from pathlib import Path

import click

from tuiexp.cli.batch import progress_text
from tuiexp.cli.group import print_message

_PATIENCE = 30.0


@click.command("stop")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--pause", is_flag=True, help="Let the trials under way finish, then wait.")
def command(run: Path, pause: bool) -> None:
    """Stop a run, keeping its trials. It can be resumed."""
    from tuiexp.errors import RunError
    from tuiexp.store.folder import open_run
    from tuiexp.store.state import send_request

    opened = open_run(run)
    if opened.state().live:
        send_request(run, "pause" if pause else "stop")
        if pause:
            print_message(
                "It will pause after the trials under way. 'tuiexp resume' lets it go on."
            )
            return
    deadline = time.monotonic() + _PATIENCE
    while (state := opened.state()).live:
        if time.monotonic() > deadline:
            raise RunError(f"The runner (process {state.pid} on {state.host}) has not stopped yet.")
        time.sleep(0.05)
    print_message(f"{state.status}: {progress_text(state)}")
