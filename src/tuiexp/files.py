"""Finding the file that a design names, and replacing one safely."""

import os
import shutil
from pathlib import Path


def located(name: str, folder: Path) -> Path:
    """The absolute path of a name that starts at `folder`, or at ~."""
    return Path(os.path.realpath(folder / os.path.expanduser(name)))


def replace_file(path: Path, text: str, *, durable: bool = True) -> None:
    """A reader, or a crash, finds the old file or the new. Links and permissions are kept."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
