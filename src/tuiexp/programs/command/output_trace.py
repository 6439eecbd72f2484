"""Reading a trial's trace from what a command printed, and from when it printed it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Trace
from tuiexp.programs.command.output_search import printed_number, search_time_limit
from tuiexp.programs.results import TrialError, as_number
from tuiexp.programs.trace_buffer import Points
from tuiexp.programs.tracing import checked_points

_NAMED_VALUE = r"""(?i)(?<![\w.-])(?:{0}[ \t]*=|"{0}"[ \t]*:)[ \t]*((?:[^\s,;}})]|,(?=\d))+)"""
"""`name=value` anywhere in a line, or the name's value in JSON."""
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")


@dataclass(frozen=True)
class TimedLines:
    """Whole lines of a command's output, with the seconds at which each of them arrived."""

    text: str
    seconds: NDArray[np.float64]


def without_colours(output: bytes) -> bytes:
    """The output without the colours that some programs add for a terminal."""
    return _COLOUR.sub(b"", output)


def timed_lines(
    parts: Sequence[tuple[int, bytes]], totals: NDArray[Any], seconds: NDArray[Any], *, ended: bool
) -> TimedLines:
    """The lines of a stream, from its kept parts, each with its position in the stream.

    So many `totals` of bytes had arrived after so many `seconds`. Unless the command `ended` of
    itself, a last line without its newline may lack digits, and is left out.
    """
    data = without_colours(b"".join(part for _, part in parts))
    ends = [start + np.flatnonzero(np.frombuffer(part, np.uint8) == 10) for start, part in parts]
    arrivals = np.searchsorted(totals, np.concatenate(ends), side="right")
    if not ended:
        data = data[: data.rfind(b"\n") + 1]
    return TimedLines(data.decode(errors="replace"), seconds.take([*arrivals, -1], mode="wrap"))


def printed_trace(
    trace: Trace, patterns: Mapping[str, str], streams: Iterable[TimedLines]
) -> Points | None:
    """The trace in the first of the streams that has any value of y; None if none has."""
    for stream in streams:
        lines, y = _values(trace.y, patterns, stream.text)
        if not len(y):
            continue
        if not trace.x:
            return checked_points(trace, stream.seconds[lines], y)
        x_lines, x = _values(trace.x, patterns, stream.text)
        if not len(x):
            raise TrialError(
                f"the command printed '{trace.y}' but no {trace.x}=VALUE. Print that too, give it "
                "a pattern, or remove x from [trace] to use the elapsed time."
            )
        partner = _partners(x_lines, lines)
        return checked_points(trace, x[partner[partner >= 0]], y[partner >= 0])
    return None


def _values(
    name: str, patterns: Mapping[str, str], text: str
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each value of this name, and the number of the line that it is on."""
    pattern = re.compile(patterns.get(name) or _NAMED_VALUE.format(re.escape(name)), re.MULTILINE)
    with search_time_limit(len(text), name):
        found = [(match.end(1), match[1]) for match in pattern.finditer(text) if match[1]]
    lines, values, line, counted = [], [], 0, 0
    for place, word in found:
        line, counted = line + text.count("\n", counted, place), place
        value = printed_number(word.strip().strip('"'))
        lines.append(line)
        values.append(value if isinstance(value, float) else as_number(value, name))
    return np.array(lines, np.intp), np.array(values, np.float64)


def _partners(x_lines: NDArray[np.intp], y_lines: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each y, the index of its x, or -1: the one on its line, or else the last before it.

    If they are on separate lines and a y comes first, it is the next one after it.
    """
    if y_lines[0] < x_lines[0] and not np.isin(y_lines, x_lines).any():
        following = np.searchsorted(x_lines, y_lines)
        return np.where(following < len(x_lines), following, -1)
    return np.searchsorted(x_lines, y_lines, side="right") - 1
