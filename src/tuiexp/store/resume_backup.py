"""A copy of the files that resuming changes, kept until the runner has accepted the run.

Some checks can be made only after the program is built. If one of them refuses, the folder is put
back as it was.
"""

import json
import tomllib
from pathlib import Path

from tuiexp.design.file import document_text
from tuiexp.files import replace_file
from tuiexp.store.folder import DESIGN, ENVIRONMENT, ROLES
from tuiexp.store.state import CONTROL, LOCK, NOT_RESUMED, STATE

_BACKUP = ".before-resuming"
_NAMES = (DESIGN, ROLES, ENVIRONMENT, CONTROL, LOCK, STATE)
_BYTES_AS_TEXT = "latin-1"

Backup = dict[str, str | None]
"""Each file's content, or None if it was not there."""


def take_backup(folder: Path) -> Backup:
    paths = (folder / name for name in _NAMES)
    return {p.name: p.read_bytes().decode(_BYTES_AS_TEXT) if p.exists() else None for p in paths}


def save_backup(folder: Path, backup: Backup) -> None:
    replace_file(folder / _BACKUP, json.dumps(backup), durable=False)


def has_backup(folder: Path) -> bool:
    return (folder / _BACKUP).exists()


def discard_backup(folder: Path) -> None:
    (folder / _BACKUP).unlink(missing_ok=True)


def restore_backup(folder: Path, reason: str = "") -> None:
    """Put the files back. A `reason` becomes the state's message, for those who watch the run."""
    backup: Backup = json.loads((folder / _BACKUP).read_bytes())
    contents = {
        name: None if text is None else text.encode(_BYTES_AS_TEXT) for name, text in backup.items()
    }
    if reason:
        contents[STATE] = _with_message(contents[STATE] or b"", NOT_RESUMED + reason)
    discard_backup(folder)
    for name, content in contents.items():
        path = folder / name
        if content is None:
            path.unlink(missing_ok=True)
        elif name == LOCK:  # replacing this file would release the lock
            path.write_bytes(content)
        elif not path.exists() or path.read_bytes() != content:
            replace_file(path, content)


def _with_message(state: bytes, message: str) -> bytes:
    try:
        fields = tomllib.loads(state.decode("utf-8-sig"))
    except ValueError:
        fields = {}
    return document_text({**fields, "message": message}).encode()
