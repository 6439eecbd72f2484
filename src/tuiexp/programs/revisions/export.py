"""Copying a commit's files, or the working tree's, into a folder. The repository is only read."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tuiexp.design.revisions.git import GitError, git, listed_names

_SUBMODULE = "160000 "


def export_commit(root: Path, commit: str, folder: Path) -> None:
    """Write a commit's files, with those of the submodules that the working tree has.

    `git archive` would leave out what is marked export-ignore, as benchmarks often are.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        own_index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git(root, "read-tree", "--no-recurse-submodules", commit, variables=own_index)
        # With the empty folder as the working tree, the commit's own .gitattributes apply.
        git(root, f"--work-tree={folder}", "checkout-index", "--all", variables=own_index)
    for entry in listed_names(root, "ls-tree", "-r", commit):
        facts, _, name = entry.partition("\t")
        if facts.startswith(_SUBMODULE) and (root / name / ".git").exists():
            _export_submodule(root / name, facts.split()[2], folder / name)


def _export_submodule(submodule: Path, commit: str, folder: Path) -> None:
    try:
        git(submodule, "cat-file", "-e", commit)
    except GitError:
        name = os.path.relpath(submodule)
        raise GitError(
            f"the submodule {name} lacks its commit {commit[:12]}. Fetch that with: "
            f"git -C {name} fetch origin {commit}"
        ) from None
    export_commit(submodule, commit, folder)


def copy_files(root: Path, paths: Iterable[Path], folder: Path) -> None:
    """Copy files and links of the working tree to their places in an export."""
    for path in paths:
        (copy := folder / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(path, copy, follow_symlinks=False)


def redirect_links(root: Path, folder: Path) -> None:
    """Make each link lead where it would in the working tree, but never into the working tree."""
    for above, folders, files in os.walk(folder):
        for link in filter(Path.is_symlink, (Path(above, name) for name in (*folders, *files))):
            beside = root / Path(above).relative_to(folder)
            target = Path(os.path.normpath(beside / os.readlink(link)))
            if not target.is_relative_to(root):
                target = target.resolve()
            if target.is_relative_to(root):
                is_folder, target = target.is_dir(), folder / target.relative_to(root)
                if is_folder and not os.path.lexists(target):
                    target.mkdir(parents=True)
            if Path(os.path.normpath(link.parent / os.readlink(link))) != target:
                link.unlink()
                link.symlink_to(target)


def make_repository(root: Path, commit: str, folder: Path) -> None:
    """Make an export a repository of its own, so that a build can ask git for its version.

    It borrows the objects and has a copy of the tags. Whatever a build writes stays in it.
    """
    questions = ("--show-object-format", "--git-path", "objects", "--git-path", "shallow")
    hashes, objects, shallow = git(root, "rev-parse", *questions).split("\n")
    git(folder, "init", "--quiet", "--template=", f"--object-format={hashes}")
    own = folder / ".git"
    (own / "objects/info/alternates").write_bytes(os.fsencode(f"{root / objects}\n"))
    tags = git(root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (own / "packed-refs").write_bytes(os.fsencode(f"{tags}\n" if tags else ""))
    (own / "HEAD").write_text(f"{commit}\n")
    if (root / shallow).exists():
        shutil.copy(root / shallow, own)
    git(folder, "read-tree", "--no-recurse-submodules", commit)
