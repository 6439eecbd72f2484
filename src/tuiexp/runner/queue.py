"""Running locked runs one after another in this process. A failure doesn't block the rest."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from tuiexp.errors import InputError
from tuiexp.options import as_flag
from tuiexp.runner.control import RunControl, RunLost
from tuiexp.runner.execute import execute_run
from tuiexp.runner.launch import LockedRun, RunOptions
from tuiexp.store.folder import Run
from tuiexp.store.resume_backup import restore_backup
from tuiexp.store.state import State, read_request

Watcher = Callable[[Run, State], None]


def run_queue(
    queue: Sequence[LockedRun], options: RunOptions, watcher: Watcher | None = None
) -> list[State]:
    """Run them, and give each one's last state. `watcher` is told the current one often."""
    locks = {locked.run: locked.lock for locked in queue}

    def release(control: RunControl) -> None:
        os.close(locks.pop(control.run))
        if watcher:
            watcher(control.run, control.state)

    def watch(current: RunControl) -> None:
        if watcher:
            watcher(current.run, current.state)
        for control in controls:
            if control is not current and control.run in locks:
                with suppress(OSError, RunLost):  # which its own turn reports
                    if read_request(control.run.path) == "stop":
                        control.update(status="stopped", message="")
                        os.close(locks.pop(control.run))
                    else:
                        control.update(message=f"waiting for {current.run.name}")

    with _signals_noted() as signals:
        controls = [
            RunControl(run, lock, lambda: "".join(signals[:1]), watch)
            for run, lock in locks.items()
        ]
        for control in controls:
            if control.run in locks:
                try:
                    execute_run(control, options)
                except InputError as refusal:
                    # In the background there is nobody to tell, but the state file.
                    restore_backup(control.run.path, "" if watcher else refusal.message(as_flag))
                    os.close(locks.pop(control.run))
                    raise
                release(control)
    return [control.state for control in controls]


@contextmanager
def _signals_noted() -> Iterator[list[str]]:
    """Ctrl-C, a closed terminal and a batch system's time limit all stop a run cleanly."""
    names: list[str] = []
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                previous[number] = signal.signal(
                    number, lambda n, _: names.append(signal.Signals(n).name)
                )
    try:
        yield names
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
