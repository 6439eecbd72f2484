"""What the user's terminal can show. The interface imports this before its first frame."""

import os
import sys

STYLES = ("braille", "block", "ascii")


def default_style() -> str:
    """Braille where the user's locale is UTF-8, and otherwise ASCII."""
    settings = [os.environ.get(name, "") for name in ("LC_ALL", "LC_CTYPE", "LANG")]
    # Under the C locale Python turns on its UTF-8 mode, and sets LC_CTYPE itself.
    if sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ and settings[1] == "C.UTF-8":
        del settings[1]
    return "braille" if "utf" in next(filter(None, settings), "").lower() else "ascii"


def colour_wanted() -> bool:
    return not os.environ.get("NO_COLOR")
