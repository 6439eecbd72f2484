"""Writing a file so that a reader, or a crash, finds either the old one or the new one."""

import os
import shutil
from pathlib import Path


def replace_file(path: Path, text: str, *, durable: bool = True) -> None:
    """A link stays a link, and the file keeps its permissions."""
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
