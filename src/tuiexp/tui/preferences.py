"""Choices that outlast the interface."""

import os
import re
import sys
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path

from tuiexp.files import replace_file

PlotStyle = Literal["braille", "block", "ascii"]
PLOT_STYLES: tuple[PlotStyle, ...] = ("braille", "block", "ascii")


@dataclass
class Preferences:
    plot_style: PlotStyle = "braille"

    @classmethod
    def load(cls) -> "Preferences":
        try:
            stored = tomllib.loads(_file().read_text("utf-8-sig"))
        except (OSError, ValueError):
            return cls()
        style = stored.get("plot_style")
        return cls(style) if style in PLOT_STYLES else cls()

    def save(self) -> None:
        """In a read-only home, the choices hold until the interface ends."""
        import tomli_w

        with suppress(OSError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            replace_file(_file(), tomli_w.dumps(asdict(self)), durable=False)


def locale_has_utf8() -> bool:
    """Read from the variables, because Python switches itself to UTF-8 under LANG=C."""
    variables = ["LC_ALL", "LC_CTYPE", "LANG"]
    if os.environ.get("LC_CTYPE") == "C.UTF-8" and sys.flags.utf8_mode:
        variables.remove("LC_CTYPE")  # Python put it there
    name = next(filter(None, map(os.environ.get, variables)), "C")
    return bool(re.search("utf-?8", name, re.IGNORECASE))


def _file() -> Path:
    return user_config_path("tuiexp") / "preferences.toml"
