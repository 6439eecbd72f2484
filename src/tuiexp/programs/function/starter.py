"""A working file and design to put one's own algorithms into."""

import itertools
from pathlib import Path

from tuiexp.design.file import EXAMPLES
from tuiexp.errors import input_error

_EXAMPLE = "starter"


def write_starter(folder: Path) -> Path:
    """The design's path. It takes a name under which nothing exists yet."""
    stems = (_EXAMPLE if n == 1 else f"{_EXAMPLE}{n}" for n in itertools.count(1))
    stem = next(
        s for s in stems if not any((folder / f"{s}{end}").exists() for end in (".py", ".toml"))
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for end in (".py", ".toml"):
            text = (EXAMPLES / f"{_EXAMPLE}{end}").read_text("utf-8")
            with (folder / f"{stem}{end}").open("x", encoding="utf-8") as file:
                file.write(text.replace(f"{_EXAMPLE}.py", f"{stem}.py"))
    except OSError as error:
        remedy = "Choose a folder that you can write to."
        raise input_error(str(folder), f"can't be written: {error.strerror}", remedy) from None
    return folder / f"{stem}.toml"
