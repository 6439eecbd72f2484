"""Finding indicators in what a command printed."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tuiexp.programs.results import TrialError

_JSON_LINE = re.compile(rb"^[ \t]*(\{.*\})[ \t\r]*$", re.MULTILINE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3}){2,}(\.\d+)?|[+-]?[1-9]\d{0,2},\d{3}\.\d+")


class OutputReader:
    """By a name's pattern, else its `name=value` line, else a JSON line. The last counts."""

    def __init__(self, names: Sequence[str], patterns: Mapping[str, str]) -> None:
        self._patterns = {n: re.compile(patterns[n], re.MULTILINE) for n in names if n in patterns}
        self._lines = {
            name: re.compile(rb"\n[ \t]*%s[ \t]*=(.*)" % re.escape(name.encode()), re.IGNORECASE)
            for name in names
            if name not in patterns
        }

    def read(self, output: bytes, errors: bytes) -> dict[str, str]:
        found = {}
        for name, pattern in self._patterns.items():
            matches = pattern.findall(output.decode(errors="replace"))
            if not (matches := matches or pattern.findall(errors.decode(errors="replace"))):
                raise TrialError(f"nothing in the output matches the pattern for '{name}'")
            found[name] = matches[-1]
        for name, line in self._lines.items():
            if values := line.findall(b"\n" + output):
                found[name] = values[-1].decode(errors="replace")
            else:
                found[name] = _from_json(name, output)
        return {name: text.strip() for name, text in found.items()}


def _from_json(name: str, output: bytes) -> str:
    for line in reversed(_JSON_LINE.findall(output)):
        with suppress(ValueError, RecursionError):
            for key, value in json.loads(line).items():
                if key.casefold() == name.casefold():
                    return value if isinstance(value, str) else json.dumps(value)
    raise TrialError(f"the command printed no line {name}=VALUE, and no JSON line with '{name}'")


def printed_number(text: str) -> float | str:
    """The number, or else the text. 1,234 stays text: its comma could be a decimal one."""
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    try:
        return float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    except ValueError:
        return text
