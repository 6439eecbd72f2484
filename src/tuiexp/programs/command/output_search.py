"""Finding indicators in what a command printed."""

import json
import re
import signal
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from tuiexp.harness.results import TrialError
from tuiexp.programs.command.captured_output import CapturedOutput

Stream = bytes | CapturedOutput
MAY_BE_OPTIONAL = "If a trial may leave it out, list it under 'optional'."
_JSON_LINE = re.compile(rb"^[ \t]*(\{.*\})[ \t\r]*$", re.MULTILINE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3}){2,}(\.\d+)?|[+-]?[1-9]\d{0,2},\d{3}\.\d+")
_WHOLE = re.compile(r"[+-]?\d{1,300}")
"""Read as an integer, so that one which a float would round can be refused."""
_SEARCH_SECONDS, _SEARCH_BYTES_PER_SECOND = 0.5, 1_000_000
"""A pattern may take this much processor time, and more for long output."""


class OutputReader:
    """Finds values by a name's pattern, else its `name=value` line, else a JSON line."""

    def __init__(
        self, names: Sequence[str], patterns: Mapping[str, str], optional: Collection[str] = ()
    ) -> None:
        self._names, self._optional = names, optional
        self._patterns = {n: re.compile(patterns[n], re.MULTILINE) for n in names if n in patterns}
        self._lines = {
            name: re.compile(rb"\n[ \t]*%s[ \t]*=(.*)" % re.escape(name.encode()), re.IGNORECASE)
            for name in names
            if name not in patterns
        }

    def read(self, output: Stream, errors: Stream, *, partial: bool = False) -> dict[str, str]:
        """Each name's last value. An absent one is left out, unless a pattern requires it.

        Nothing is required of the `partial` output of a trial that was ended early.
        """
        found: dict[str, str] = {}
        for stream, names in ((output, self._names), (errors, self._patterns)):
            pieces = iter([stream]) if isinstance(stream, bytes) else stream.backwards()
            while wanted := [name for name in names if name not in found]:
                if (piece := next(pieces, None)) is None:
                    break
                values = {name: self._last_value(name, piece) for name in wanted}
                found |= {name: text.strip() for name, text in values.items() if text is not None}
        for name in (name for name in self._names if name not in found and not partial):
            for stream in (output, errors):
                if not (isinstance(stream, bytes) or stream.complete):
                    raise stream.too_long(f"to find '{name}' anywhere but at its end")
            if name in self._patterns and name not in self._optional:
                what = f"nothing in the output matches the pattern for '{name}'"
                raise TrialError(f"{what}\n{MAY_BE_OPTIONAL}")
        return found

    def _last_value(self, name: str, piece: bytes) -> str | None:
        if name in self._patterns:
            with search_time_limit(len(piece), name):
                matches: list[str] = self._patterns[name].findall(piece.decode(errors="replace"))
            return matches[-1] if matches else None
        values: list[bytes] = self._lines[name].findall(b"\n" + piece)
        return values[-1].decode(errors="replace") if values else _from_json(name, piece)


@contextmanager
def search_time_limit(searched_bytes: int, name: str) -> Iterator[None]:
    """Fail the trial if a pattern backtracks for too long. Only a signal can interrupt a search."""
    seconds = _SEARCH_SECONDS + searched_bytes / _SEARCH_BYTES_PER_SECOND

    def give_up(*_: object) -> None:
        raise TrialError(
            f"the pattern for '{name}' was still searching after {seconds:.1f} s. Simplify "
            f"patterns.{name}: a repetition within a repetition, as in (a+)+, can take for ever."
        )

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _from_json(name: str, output: bytes) -> str | None:
    for line in reversed(_JSON_LINE.findall(output) if b"{" in output else []):
        with suppress(ValueError, RecursionError):
            for key, value in json.loads(line).items():
                if key.casefold() == name.casefold():
                    return value if isinstance(value, str) else json.dumps(value)
    return None


def printed_number(text: str) -> float | str:
    """The number, or else the text. 1,234 stays text: its comma could be a decimal one."""
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    digits = text.replace(",", "") if _GROUPED.fullmatch(text) else text
    try:
        return int(digits) if _WHOLE.fullmatch(digits) else float(digits)
    except ValueError:
        return text
