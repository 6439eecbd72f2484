"""Reading a trial's trace from what a command printed, and from when it printed it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.harness.job import TraceNames
from tuiexp.harness.results import TrialError, as_number
from tuiexp.harness.trace_buffer import Points
from tuiexp.harness.tracing import checked_points
from tuiexp.programs.command.captured_output import CapturedOutput, without_colours
from tuiexp.programs.command.output_search import printed_number, search_time_limit

_NAMED_VALUE = r"""(?i)(?<![\w.-])(?:{0}[ \t]*=|"{0}"[ \t]*:)[ \t]*((?:[^\s,;}})]|,(?=\d))+)"""
"""`name=value` anywhere in a line, or the name's value in JSON."""


@dataclass(frozen=True)
class TimedLines:
    """Whole lines of a command's output, with the seconds at which each of them arrived."""

    text: str
    seconds: NDArray[np.float64]


def timed_lines(
    stream: CapturedOutput, totals: Sequence[int], nanoseconds: Sequence[int]
) -> Iterator[TimedLines]:
    """A stream's lines, in pieces. `totals` are the bytes that had arrived by the `nanoseconds`."""
    if not stream.complete:
        raise stream.too_long("for a trace")
    seconds = np.divide(nanoseconds, 1e9)
    for start, data in stream.pieces():
        ends = start + np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        arrivals = np.searchsorted(totals, ends, side="right")
        text = without_colours(data).decode(errors="replace")
        yield TimedLines(text, seconds.take([*arrivals, -1], mode="wrap"))


def printed_trace(
    trace: TraceNames, patterns: Mapping[str, str], streams: Iterable[Iterable[TimedLines]]
) -> Points | None:
    """The trace in the first of the streams that has any value of y; None if none has."""
    for stream in streams:
        found = _values(list(filter(None, (trace.y, trace.x))), patterns, stream)
        lines, seconds, y = found[trace.y]
        if not len(y):
            continue
        if not trace.x:
            return checked_points(trace, seconds.tolist(), y.tolist())
        x_lines, _, x = found[trace.x]
        if not len(x):
            raise TrialError(
                f"the command printed '{trace.y}' but no {trace.x}=VALUE. Print that too, give it "
                "a pattern, or remove x from [trace] to use the elapsed time."
            )
        partner = _partners(x_lines, lines)
        return checked_points(trace, x[partner[partner >= 0]].tolist(), y[partner >= 0].tolist())
    return None


def _values(
    names: Sequence[str], patterns: Mapping[str, str], pieces: Iterable[TimedLines]
) -> dict[str, NDArray[np.float64]]:
    """For each name, three rows: its values' line numbers, their seconds, and the values."""
    found: dict[str, list[tuple[int, float, float]]] = {name: [] for name in names}
    earlier_lines = 0
    for piece in pieces:
        for name in names:
            pattern = patterns.get(name) or _NAMED_VALUE.format(re.escape(name))
            with search_time_limit(len(piece.text), name):
                matches = [one for one in re.finditer(pattern, piece.text, re.MULTILINE) if one[1]]
            line = counted = 0
            for match in matches:
                line, counted = line + piece.text.count("\n", counted, match.end(1)), match.end(1)
                word = printed_number(match[1].strip().strip('"'))
                value = word if isinstance(word, float) else as_number(word, name)
                found[name].append((earlier_lines + line, piece.seconds.item(line), value))
        earlier_lines += len(piece.seconds) - 1
    return {name: np.array(rows, np.float64).reshape(-1, 3).T for name, rows in found.items()}


def _partners(x_lines: NDArray[Any], y_lines: NDArray[Any]) -> NDArray[np.intp]:
    """For each y, the index of its x, or -1: the one on its line, or else the last before it.

    If they are on separate lines and a y comes first, it is the next one after it.
    """
    if y_lines[0] < x_lines[0] and not np.isin(y_lines, x_lines).any():
        following = np.searchsorted(x_lines, y_lines)
        return np.where(following < len(x_lines), following, -1)
    return np.searchsorted(x_lines, y_lines, side="right") - 1
