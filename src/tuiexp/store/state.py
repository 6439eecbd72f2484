"""A run's state on disk, the lock that proves it alive, and the requests it obeys."""

import csv
import errno
import fcntl
import os
import shutil
import time
import tomllib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from tuiexp.design.status import FAILURE_STATUSES, MEMOUT, STATUS_WORDS, TIMEOUT, WRONG
from tuiexp.errors import file_error, input_error
from tuiexp.files import replace_file

Status = Literal["queued", "running", "paused", "stopped", "interrupted", "failed", "finished"]
ControlRequest = Literal["go", "pause", "stop"]

LIVE: tuple[Status, ...] = ("queued", "running", "paused")
STATE, LOCK, CONTROL, TRIALS = "state.toml", "lock", "control", "trials.csv"
SILENCE = 60.0
"""A runner on another host that has not written its state for this many seconds is gone."""
NOT_RESUMED = "not resumed: "
"""How the message starts after a runner in the background has refused to go on with the run."""
_BRIEF = 3.0
"""A run whose trials took fewer seconds than this spent much of its time starting."""
_WRITING = 5e-7
"""About the seconds that saving a trial takes, however quick the trial is."""
_TOKEN_BYTES = 32
_OTHER_FILE_SYSTEM = "Keep the run's folder on another file system, such as your home or /tmp."


@dataclass(frozen=True)
class State:
    """The contents of state.toml: how far a run is, and who runs it."""

    status: Status = "interrupted"
    message: str = ""
    """Why it waits, stopped or failed."""
    done: int = 0
    total: int = 0
    """Rows of trials.csv, and how many there will be if no stopping rule cuts in."""
    failed: int = 0
    """Trials that neither finished nor timed out. The memouts and the wrong are among them."""
    timeouts: int = 0
    memouts: int = 0
    wrong: int = 0
    reused: int = 0
    """Rows that were taken over from another run."""
    planned: int = 0
    """Trials per point when the run began, or the first of the runs whose trials it reuses."""
    fixed_size: bool = False
    """Whether it ended at that size, so that fixed-size tests are valid."""
    concluding_from: int = 0
    """As in `Policy`. It is the one cause of a decision that the trials don't show."""
    seconds: float = 0.0
    """Time spent running trials, over all its starts."""
    pace: float = 0.0
    """Seconds per trial once its workers were under way; 0 while unknown."""
    seconds_left: float = -1.0
    """Negative while unknown."""
    workers: int = 0
    bytes: int = 0
    """The size of trials.csv when the summaries were last written."""
    directory: str = ""
    """The way from this folder to the design's directory when the run began."""
    host: str = ""
    pid: int = 0
    updated: float = 0.0
    reference_seconds: float = 0.0
    """The machine's speed in a timed run: the typical time of a fixed workload; 0 if unknown."""
    cpu_waiting: float = 0.0
    """The share of that workload's elapsed time in which other work had the processor."""
    speed_drift: float = 0.0
    """How much more processor time it took in the slowest third of the run than in the fastest."""

    @property
    def live(self) -> bool:
        return self.status in LIVE

    @property
    def seconds_per_trial(self) -> float:
        """What a trial would take in a longer run with as many workers."""
        if 0 < self.pace * self.done < _BRIEF:
            return max(self.pace, _WRITING)
        return self.seconds / max(self.done, 1)

    @property
    def has_values(self) -> bool:
        """Whether any trial did not fail."""
        return self.done > self.failed

    @property
    def refusal(self) -> str:
        """The message, if it says why the last attempt to resume was refused."""
        return self.message if self.message.startswith(NOT_RESUMED) else ""


def status_counts(by_status: Iterable[int]) -> dict[str, Any]:
    """The fields of a `State` that count trials by how they ended, from the count of each code."""
    counts = list(map(int, by_status))
    return {
        "failed": sum(counts[status] for status in FAILURE_STATUSES),
        "timeouts": counts[TIMEOUT],
        "memouts": counts[MEMOUT],
        "wrong": counts[WRONG],
    }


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
    state = recorded_state(folder)
    if not state.live or was_locked or _locked(folder) or _heard_from_elsewhere(state):
        return state
    with suppress(OSError, csv.Error):
        state = _recounted(folder / TRIALS, (folder / TRIALS).stat().st_size, state)
    return replace(state, status="interrupted", message=state.refusal, seconds_left=-1.0)


@lru_cache(maxsize=64)
def _recounted(file: Path, size: int, state: State) -> State:
    """The state with the rows that are on disk. A killed runner leaves more, and a crash fewer."""
    if size < state.bytes:
        state = replace(state, done=0, bytes=0, **status_counts([0] * len(STATUS_WORDS)))
    with file.open("rb") as stream:
        header = next(csv.reader([stream.readline().decode(errors="replace")]), [])
        if "status" not in header:
            return state
        stream.seek(max(stream.tell(), state.bytes))
        rows, statuses, column = 0, Counter[str](), header.index("status")
        while block := stream.read(1 << 22) + stream.readline():
            block = block[: block.rfind(b"\n") + 1]  # without a torn last line
            if b'"' in block or any(word.encode() in block for word in STATUS_WORDS[1:]):
                records = list(csv.reader(block.decode(errors="replace").splitlines(True)))
                statuses.update(record[column] for record in records if len(record) > column)
                rows += len(records)
            else:
                rows += block.count(b"\n")
    later = status_counts([statuses[word] for word in STATUS_WORDS])
    totals = {name: getattr(state, name) + count for name, count in later.items()}
    return replace(state, done=state.done + rows, **totals)


def recorded_state(folder: Path) -> State:
    """The state as its last runner wrote it."""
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
        try:
            _take_lock(folder, descriptor)
        except BaseException:
            os.close(descriptor)
            raise
    except OSError as error:
        remedy = "Copy the run to a folder that you can write to."
        raise file_error(folder, "written", error, remedy) from None
    return descriptor


def _take_lock(folder: Path, descriptor: int) -> None:
    deadline = time.monotonic() + 0.4  # readers hold the lock for an instant to test it
    while not (locked := try_lock(descriptor, folder)) and time.monotonic() < deadline:
        time.sleep(0.02)
    recorded = recorded_state(folder)
    if not locked or _heard_from_elsewhere(recorded):
        what = f"this run is already under way on {recorded.host or this_host()}"
        remedy = "Watch it with 'tuiexp RUN', or end it with 'tuiexp stop RUN'."
        raise input_error(str(folder), what, remedy)
    os.pwrite(descriptor, os.urandom(_TOKEN_BYTES // 2).hex().encode(), 0)
    os.fsync(descriptor)
    if recorded.live and recorded.host != this_host() and (folder / TRIALS).exists():
        # That runner may only be suspended. What it still writes then goes to the old file.
        copy = folder / f".{TRIALS}.tmp"
        try:
            shutil.copy(folder / TRIALS, copy)
            copy.replace(folder / TRIALS)
        finally:
            copy.unlink(missing_ok=True)
    (folder / CONTROL).unlink(missing_ok=True)


def try_lock(descriptor: int, folder: Path, remedy: str = _OTHER_FILE_SYSTEM) -> bool:
    """Take the lock on an open file in `folder`. False if another process has it."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        what = "its file system has no locks (flock), as on Lustre without the flock mount option"
        raise input_error(str(folder), what, remedy) from None
    return True


class Ownership:
    """A runner's proof that a folder is still its own: the lock file, and the token in it.

    The token shows a takeover where locks hold only within one host, as on NFS with nolock.
    """

    def __init__(self, folder: Path, lock: int) -> None:
        self._path, self._file = folder / LOCK, os.fstat(lock)
        self._token = os.pread(lock, _TOKEN_BYTES, 0)

    def why_lost(self) -> str:
        """What has happened to the folder; empty while it is still this runner's."""
        try:
            with self._path.open("rb", buffering=0) as file:
                if os.path.samestat(os.fstat(file.fileno()), self._file):
                    same = file.read(_TOKEN_BYTES) == self._token
                    return "" if same else "was resumed by another process"
        except (FileNotFoundError, NotADirectoryError):
            pass
        return "was removed or replaced"


def send_request(folder: Path, request: ControlRequest) -> None:
    """Ask the runner, on whichever host, to pause, go on or stop."""
    try:
        replace_file(folder / CONTROL, request, durable=False)
    except OSError as error:
        remedy = "Only someone who can write to the folder can control its run."
        raise file_error(folder, "written", error, remedy) from None


def read_request(folder: Path) -> str:
    try:
        return (folder / CONTROL).read_text(errors="replace").strip()
    except OSError:
        return "go"
