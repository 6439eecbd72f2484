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


class GitError(Exception):
    """Git refused. The message is its own."""


def git(directory: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    """What a git command prints, without the last line's end."""
    try:
        done = subprocess.run(
            ["git", *_READ_ONLY, "-C", str(directory), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, **(variables or {})},
        )
    except FileNotFoundError:
        raise input_error("revisions", "git is not installed", "Install it.") from None
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip())
    return os.fsdecode(done.stdout).removesuffix("\n")


def repository_root(directory: Path) -> Path:
    """The top folder of the working tree that holds this directory."""
    try:
        return Path(git(directory, "rev-parse", "--show-toplevel"))
    except GitError as error:
        said = str(error).partition("\n")[0].removeprefix("fatal: ")
        what = f"{directory} is not in a git repository that can be used (git says: {said})"
        raise input_error("revisions", what, "Start in a folder of the repository.") from None
