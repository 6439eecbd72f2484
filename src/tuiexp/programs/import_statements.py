"""The names in a Python file's import statements, for imports that failed and so left no trace."""

import re
from contextlib import suppress
from pathlib import Path

_IMPORT = re.compile(r"(?:\bfrom[ \t]+[\w.]+[ \t]+)?\bimport(?:_module)?\b[ \t]*(?:\([^)]*|.*)")


def imported_names(path: Path) -> set[str]:
    """Every word in them. The file may be written for any version of Python."""
    with suppress(OSError):
        statements = _IMPORT.findall(path.read_text(errors="replace"))
        return set(re.findall(r"\w+", " ".join(statements)))
    return set()
