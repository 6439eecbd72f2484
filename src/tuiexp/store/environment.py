"""The facts in environment.toml: those of a run's tools and disk, and which are incidental."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_SECONDS = 10
_LONGEST_LINE = 300
_MOMENTARY = ("started", "date", "time", "load", "free", "available", "pid", "mhz")


def is_incidental(keys: Sequence[str]) -> bool:
    """Whether the fact at this place in environment.toml differs between any two runs."""
    return not set(keys[-1].split("_")).isdisjoint(_MOMENTARY) or tuple(keys) == (
        "hashes",
        "design",
    )


def tool_versions(commands: Sequence[str], directory: Path) -> dict[str, str]:
    """The first line that each command prints, or why it printed none."""
    return {command: _first_line(command, directory) for command in commands}


def _first_line(command: str, directory: Path) -> str:
    try:
        done = subprocess.run(
            shlex.split(command) or [command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except OSError as error:
        return f"unknown: {error.strerror}"
    except ValueError as error:
        return f"unknown: {error}"
    except subprocess.TimeoutExpired:
        return f"unknown: it ran for over {_SECONDS} s"
    # Some tools, such as java, print their version on standard error.
    printed = (done.stdout.strip() or done.stderr.strip()).decode(errors="replace")
    return printed.partition("\n")[0].strip()[:_LONGEST_LINE] or "unknown: it printed nothing"


def disk_facts(directory: Path) -> dict[str, str | bool]:
    """The file system that holds a directory and, where Linux tells, the disk under it."""
    import psutil

    path = directory.resolve()
    # Of two mounts in one place, the later hides the earlier.
    mounts = reversed(psutil.disk_partitions(all=True))
    holders = (mount for mount in mounts if path.is_relative_to(mount.mountpoint))
    mount = max(holders, key=lambda holder: len(holder.mountpoint), default=None)
    facts: dict[str, str | bool] = {"file_system": mount.fstype if mount else "unknown"}
    with suppress(OSError):
        number = os.stat(path).st_dev
        block = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve(strict=True)
        disk = block.parent if (block / "partition").exists() else block
        facts["device"] = disk.name
        facts["rotational"] = (disk / "queue/rotational").read_text().strip() == "1"
        facts["model"] = (disk / "device/model").read_text(errors="replace").strip()
    return facts
