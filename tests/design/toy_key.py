"""A whole new key: this module, and one line in the list of keys."""

from tuiexp.design.keys.key import Key
from tuiexp.design.keys.scopes import COMMANDS
from tuiexp.design.keys.types import whole

NICENESS = Key(
    "niceness",
    whole(1, 19),
    "Niceness",
    "How politely the command asks for the CPU.",
    default=10,
    group="Manners",
    applies=COMMANDS,
)
