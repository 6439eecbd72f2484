"""A run's state on disk, the lock that proves it alive, and the orders it obeys."""

import fcntl
import os
import time
import tomllib
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Literal

from tuiexp.errors import input_error
from tuiexp.files import replace_file

Status = Literal["queued", "running", "paused", "stopped", "interrupted", "failed", "finished"]
ControlRequest = Literal["go", "pause", "stop"]

LIVE: tuple[Status, ...] = ("queued", "running", "paused")
STATE, LOCK, CONTROL = "state.toml", "lock", "control"
SILENCE = 60.0
"""A runner on another host that has not written its state for this many seconds is gone."""


@dataclass(frozen=True)
class State:
    status: Status = "interrupted"
    message: str = ""
    """Why it waits, stopped or failed."""
    done: int = 0
    total: int = 0
    """Rows of trials.csv, and how many there will be if no stopping rule cuts in."""
    failed: int = 0
    timeouts: int = 0
    planned: int = 0
    """Trials per point when the run began."""
    fixed_size: bool = False
    """Whether it ended at that size, so that fixed-size tests are valid."""
    seconds: float = 0.0
    """Time spent running trials, over all its starts."""
    pace: float = 0.0
    """Seconds per trial once its workers were under way; 0 while unknown."""
    seconds_left: float = -1.0
    """Negative while unknown."""
    workers: int = 0
    bytes: int = 0
    """The size of trials.csv."""
    directory: str = ""
    """The way from this folder to the design's directory when the run began."""
    host: str = ""
    pid: int = 0
    updated: float = 0.0
    reference_seconds: float = 0.0
    """The machine's speed in a timed run: the typical time of a fixed workload; 0 if unknown."""

    @property
    def live(self) -> bool:
        return self.status in LIVE


def this_host() -> str:
    return os.uname().nodename


def write_state(folder: Path, state: State) -> None:
    import tomli_w

    stamped = replace(state, host=this_host(), pid=os.getpid(), updated=time.time())
    replace_file(folder / STATE, tomli_w.dumps(asdict(stamped)), durable=not state.live)


def read_state(folder: Path) -> State:
    """The state as it truly is: a run whose runner has gone is interrupted, whatever it wrote."""
    # The lock is tried on both sides of the reading, since a runner may start or end meanwhile.
    was_locked = _locked(folder)
    state = _recorded(folder)
    if not state.live or was_locked or _locked(folder) or _heard_from_elsewhere(state):
        return state
    return replace(state, status="interrupted", message="", seconds_left=-1.0)


def _recorded(folder: Path) -> State:
    try:
        stored = tomllib.loads((folder / STATE).read_text("utf-8-sig"))
    except (OSError, ValueError):
        return State(message=f"{STATE} is missing or damaged; resuming writes it again")
    usable = [f.name for f in fields(State) if type(stored.get(f.name)) is type(f.default)]
    return State(**{name: stored[name] for name in usable})


def _heard_from_elsewhere(state: State) -> bool:
    """Not every shared file system carries locks between hosts, so the heartbeat counts too."""
    return state.live and state.host != this_host() and time.time() - state.updated < SILENCE


def _locked(folder: Path) -> bool:
    try:
        with (folder / LOCK).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def lock_run(folder: Path) -> int:
    """Become the folder's only writer, for as long as the returned descriptor stays open."""
    try:
        descriptor = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
        # Readers hold the lock for an instant to test it.
        for _ in range(20):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
                continue
            if _heard_from_elsewhere(_recorded(folder)):
                break
            (folder / CONTROL).unlink(missing_ok=True)
            return descriptor
    except OSError as error:
        remedy = "Copy the run to a folder you can write to, on a file system with locks."
        raise input_error(str(folder), f"can't be written: {error.strerror}", remedy) from None
    os.close(descriptor)
    what = f"this run is already under way on {_recorded(folder).host or this_host()}"
    raise input_error(
        str(folder), what, "Watch it with 'tuiexp RUN', or end it with 'tuiexp stop RUN'."
    )


def send_request(folder: Path, order: ControlRequest) -> None:
    """Ask the runner, on whichever host, to pause, go on or stop."""
    try:
        replace_file(folder / CONTROL, order, durable=False)
    except OSError as error:
        remedy = "Only someone who can write to the folder can control its run."
        raise input_error(str(folder), f"can't be written: {error.strerror}", remedy) from None


def read_request(folder: Path) -> str:
    try:
        return (folder / CONTROL).read_text(errors="replace").strip()
    except OSError:
        return "go"
