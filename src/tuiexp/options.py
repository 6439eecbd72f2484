"""Options named in messages. Each front end spells them in its own way.

Code below the front ends writes `option("where")` in its text. The command line then shows
`--where`, the Python API its keyword, and the interface the name of its field. Text that is
stored in a file has the command line's spelling.
"""

import re
from collections.abc import Callable

Spelling = Callable[[str, str], str]
"""From an option's name and its example value, which may be empty, to the words shown."""

# Unicode reserves these two characters for internal use, so no user's text holds them.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}([a-z_]+)=([^{_CLOSE}]*){_CLOSE}")
_WITHOUT_FIELD = (
    "at",
    "column",
    "status",
    "force",
    "indicators",
    "out",
    "rivals",
    "set",
    "timeout",
)
"""Options that have no field in the interface."""


def option(name: str, value: str = "") -> str:
    """A mention of an option, perhaps with an example value, to put in a message."""
    return f"{_OPEN}{name}={value}{_CLOSE}"


def mentioned_options(text: str) -> set[str]:
    """The names of the options that the text mentions."""
    return {name for name, _ in _MARKED.findall(text)}


def spell_options(text: str, spelling: Spelling) -> str:
    """The text with each mention of an option spelled out."""
    return _MARKED.sub(lambda found: spelling(found[1], found[2]), text)


def as_flag(name: str, value: str) -> str:
    """The command line's spelling: `--transform log`."""
    import shlex

    flag = f"--{name.replace('_', '-')}"
    return f"{flag} {shlex.quote(value)}" if value else flag


def as_keyword(name: str, value: str) -> str:
    """The Python API's spelling: `transform='log'`, or the name alone in backquotes."""
    return f"{name}={value!r}" if value else f"`{name}`"


def as_field(name: str, value: str) -> str:
    """The interface's spelling: "transform = log", or "the 'transform' option"."""
    if name in _WITHOUT_FIELD:
        return f"the command line's {as_flag(name, value)}"
    return f"{name} = {value}" if value else f"the '{name}' option"
