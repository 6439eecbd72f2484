"""Asking git about a repository, without writing to it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tuiexp.errors import input_error

_READ_ONLY = (
    "--no-optional-locks",
    *("-c", "core.fsmonitor="),
    *("-c", "core.splitIndex=false"),
    *("-c", "core.sparseCheckout=false"),
    *("-c", "core.hooksPath=/dev/null"),
)
REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"),
)
"""Git sets these for a hook. They would lead every git command to the hook's repository."""


class GitError(Exception):
    """Git refused. The message is its own."""


def git(directory: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    """What a git command prints, without the last line's end."""
    return os.fsdecode(git_bytes(directory, *arguments, variables=variables)).removesuffix("\n")


def git_bytes(
    directory: Path, *arguments: str, variables: Mapping[str, str] | None = None
) -> bytes:
    own = {name: text for name, text in os.environ.items() if name not in REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", *_READ_ONLY, "-C", str(directory), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**own, **(variables or {})},
        )
    except FileNotFoundError:
        raise input_error("revisions", "git is not installed", "Install it.") from None
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip())
    return done.stdout


def listed_names(directory: Path, command: str, *arguments: str) -> list[str]:
    """The names of files that a git command lists."""
    return [name for name in git(directory, command, "-z", *arguments).split("\0") if name]


def repository_root(directory: Path) -> Path:
    """The top folder of the working tree that holds this directory."""
    try:
        return Path(git(directory, "rev-parse", "--show-toplevel"))
    except GitError as error:
        said = str(error).partition("\n")[0].removeprefix("fatal: ")
        what = f"{directory} is not in a git repository that can be used (git says: {said})"
        advice = (line.strip() for line in str(error).splitlines() if "safe.directory" in line)
        remedy = next(map("Run: {}".format, advice), "Start in a folder of the repository.")
        raise input_error("revisions", what, remedy) from None
