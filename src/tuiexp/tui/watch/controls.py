"""Resuming a run from the live screen: as it was, with more trials, or on a cluster."""

from pathlib import Path

from tuiexp.errors import refusal
from tuiexp.store.folder import Run
from tuiexp.tui.dialogs import Ask


def resume(folder: Path, trials: int | None = None, scheduler: str | None = None) -> None:
    """It checks the program's files and starts a process, so it belongs off the main thread."""
    from tuiexp.runner.launch import Options, detach, reopen

    options = Options(scheduler=scheduler)
    detach([reopen(Run(folder), trials, options)], options)


def whole_number(text: str) -> int | None:
    try:
        return int(text.replace(",", "").replace(" ", ""))
    except ValueError:
        return None


def ask_trials(planned: int) -> Ask:
    def check(text: str) -> None:
        if (whole_number(text) or 0) <= planned:
            raise refusal("", f"The total must be a whole number above {planned:,}")

    prompt = (
        f"The run is planned to {planned:,} trials per point, which are kept. Four times as many "
        "halve the intervals. The new total:"
    )
    return Ask("More trials", prompt, str(4 * planned), check)


def ask_scheduler() -> Ask:
    def check(text: str) -> None:
        if not text:
            raise refusal("", "An address is needed", "'dask scheduler' prints it as it starts.")

    prompt = "The address of a Dask scheduler that you trust, as tcp://HOST:PORT:"
    return Ask("Resume on a cluster", prompt, "", check)
