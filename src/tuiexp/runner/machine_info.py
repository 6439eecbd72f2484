"""Facts about this machine and its software. The environment's variables are never among them."""

import os
import platform
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from tuiexp import __version__
from tuiexp.resources import read_system_file
from tuiexp.runner.result_versions import RECORDED_PACKAGES
from tuiexp.store.state import this_host

_CPU = Path("/sys/devices/system/cpu/cpu0")


def identity() -> dict[str, str]:
    """What must be the same for timings to be pooled."""
    return {"host": this_host(), "cpu": _cpu_fact("model name") or platform.machine()}


def machine() -> dict[str, Any]:
    """The hardware and the system, as environment.toml describes them."""
    caches = {}
    for index in sorted(_CPU.glob("cache/index*")):
        level, kind, size = (read_system_file(index / name) for name in ("level", "type", "size"))
        caches[f"L{level} {kind.lower()}"] = size
    speed = psutil.cpu_freq()
    return {
        **identity(),
        "mhz": round(speed.max or speed.current) if speed else 0,
        "cores": psutil.cpu_count(logical=False) or 0,
        "threads": os.cpu_count() or 0,
        "memory_bytes": psutil.virtual_memory().total,
        "governor": read_system_file(_CPU / "cpufreq/scaling_governor") or "unknown",
        "load": [round(load, 2) for load in os.getloadavg()],
        "system": f"{_distribution()}, kernel {platform.release()}, {platform.machine()}",
        "caches": caches,
    }


def versions() -> dict[str, str]:
    found = {"tuiexp": __version__, "python": platform.python_version()}
    return found | {name: metadata.version(name) for name in RECORDED_PACKAGES}


def different_versions(theirs: Mapping[str, str]) -> Iterator[tuple[str, str | None, str]]:
    """Each package whose version could give other results here, with theirs and ours."""
    for name, ours in versions().items():
        parts = 2 if name == "python" else None
        if str(theirs.get(name)).split(".")[:parts] != ours.split(".")[:parts]:
            yield name, theirs.get(name), ours


def git_state(directory: Path) -> dict[str, Any]:
    """The commit of the repository that holds the directory, if any. Remotes may hold secrets."""
    command = ["git", "-c", "core.fsmonitor=", "--no-optional-locks", "status", "--porcelain=2"]
    with suppress(OSError, subprocess.SubprocessError):
        lines = subprocess.check_output(
            [*command, "--branch", "--untracked-files=no"],
            cwd=directory,
            stderr=subprocess.DEVNULL,
            timeout=5,
        ).splitlines()
        modified = any(not line.startswith(b"#") for line in lines)
        return {"commit": lines[0].split()[-1].decode(), "modified": modified}
    return {}


def _cpu_fact(name: str) -> str:
    lines = read_system_file(Path("/proc/cpuinfo")).splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), "")


def _distribution() -> str:
    with suppress(OSError):
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    return "Linux"
