"""tuiexp stop"""

from pathlib import Path

import click

from tuiexp.cli.batch import progress_text
from tuiexp.cli.group import print_message


@click.command("stop")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--pause", is_flag=True, help="Only pause it, once the trials under way have finished."
)
def command(run: Path, pause: bool) -> None:
    """Stop a run, keeping its trials. It can be resumed."""
    from tuiexp.api.running import stop_run
    from tuiexp.store.folder import open_run
    from tuiexp.store.state import send_request

    opened = open_run(run)
    if pause and opened.state().live:
        send_request(run, "pause")
        print_message("It will pause after the trials under way. 'tuiexp resume' lets it go on.")
        return
    state = stop_run(opened)
    print_message(f"{state.status}: {progress_text(state)}")
