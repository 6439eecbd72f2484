"""A working file and design to put one's own algorithms into."""

import itertools
from pathlib import Path

from tuiexp.design.file import EXAMPLES
from tuiexp.errors import file_error

_EXAMPLES = {".py": EXAMPLES / "starter", ".c": EXAMPLES / "starter-c" / "starter-c"}
"""The C files are no example to run in place, since building would write beside them."""


def write_starter(folder: Path, suffix: str = ".py") -> Path:
    """Write a source file with this suffix and its design, and return the design's path.

    They take a name under which nothing exists yet.
    """
    example = _EXAMPLES[suffix].name
    stems = (example if n == 1 else f"{example}{n}" for n in itertools.count(1))
    stem = next(
        s for s in stems if not any((folder / f"{s}{end}").exists() for end in (suffix, ".toml"))
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for end in (suffix, ".toml"):
            text = _EXAMPLES[suffix].with_suffix(end).read_text("utf-8")
            with (folder / f"{stem}{end}").open("x", encoding="utf-8") as file:
                file.write(text.replace(f"{example}.", f"{stem}."))
    except OSError as error:
        remedy = "Choose a folder that you can write to."
        raise file_error(folder, "written", error, remedy) from None
    return folder / f"{stem}.toml"
