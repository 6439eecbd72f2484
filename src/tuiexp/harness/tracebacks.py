"""The message of a failed trial: its cause on one line, then the places in the user's code.

The places are frames, outermost first. `analysis.live.failures` reads them back.
"""

import importlib
import linecache
import os
import re
import traceback
from collections.abc import Iterable
from typing import NamedTuple

from tuiexp.harness.libraries import is_installed
from tuiexp.harness.results import TrialError

CANT_COMPILE = "numba can't compile"
"""How the message starts if the compiler refused the code."""
UNCHECKED = "numba doesn't check indices unless NUMBA_BOUNDSCHECK=1 is set. tuiexp set it here."
"""The second line of the message, if compiled code has used an index that is out of bounds."""
WHOLE_MESSAGE = "numba's whole message:"
"""The line after which the details are shown only on request."""

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_OWN_FRAMES = (
    f"{_PACKAGE}/harness",
    f"{_PACKAGE}/programs",
    "<",
    os.path.dirname(importlib.__file__),
)
_FRAME = re.compile(r"(.+?):(\d+) in (\S+): ?(.*)")
_CRASH_FRAME = re.compile(r'  File "(.+)", line (\d+) in (\S+)')
_COMPILER_FRAME = re.compile(r'^File "(.+)", line (\d+):\s+(?:def (\w+))?', re.MULTILINE)
_MOST_FRAMES, _MOST_PRINTED = 8, 2000


class Frame(NamedTuple):
    """A line of a function."""

    file: str
    line: int
    function: str
    source: str = ""

    def __str__(self) -> str:
        source = self.source or linecache.getline(self.file, self.line).strip()
        return f"{self.file}:{self.line} in {self.function}: {source}"


class CompiledTraceback:
    """Where compiled code raised its last exception, which Python's traceback leaves out."""

    frames: list[Frame] = []  # noqa: RUF012 - there is one for the process
    """Innermost first. `compiled.bounds` fills it, in a worker that checks bounds."""
    bad_index = ""


def read_frame(line: str) -> Frame | None:
    found = _FRAME.fullmatch(line)
    return Frame(found[1], int(found[2]), found[3], found[4]) if found else None


def users_frame(message: str) -> Frame | None:
    """The innermost of a message's frames that is not in a library."""
    frames = filter(None, map(read_frame, message.partition(WHOLE_MESSAGE)[0].splitlines()[:0:-1]))
    return next((frame for frame in frames if not is_installed(frame.file)), None)


def with_levels(message: str, levels: str) -> str:
    """The message, with the levels of its design point in its first line."""
    cause, newline, details = message.partition("\n")
    return f"{cause.rstrip('.')}, with {levels}{newline}{details}" if levels else message


def describe_exception(error: BaseException) -> str:
    if isinstance(error, TrialError):
        return str(error)
    if type(error).__module__ == "numba.core.errors":
        return _describe_compiler_error(error)
    lines = [f"{type(error).__name__}: {error}".removesuffix(": ")]
    if isinstance(error, IndexError | SystemError) and CompiledTraceback.bad_index:
        lines = [f"IndexError: {CompiledTraceback.bad_index}", UNCHECKED]
    frames = [
        Frame(frame.filename, frame.lineno or 0, frame.name)
        for frame in traceback.extract_tb(error.__traceback__, limit=-_MOST_FRAMES)
    ]
    compiled = [frame for frame in CompiledTraceback.frames if not is_installed(frame.file)]
    CompiledTraceback.frames, CompiledTraceback.bad_index = [], ""
    if compiled:  # a `raise` statement has a frame in both
        frames = [frame for frame in frames if frame not in compiled]
    return "\n".join([*lines, *_frame_lines([*frames, *compiled[_MOST_FRAMES::-1]])])


def describe_crash(errors: str) -> str:
    """A dead process's standard error, with the user's frames in place of faulthandler's dump."""
    printed, _, dump = errors.partition("Fatal Python error:")
    crashed = dump.rpartition("Current thread")[2].partition("\n\n")[0]
    frames = [Frame(file, int(line), name) for file, line, name in _CRASH_FRAME.findall(crashed)]
    places = _frame_lines(reversed(frames))[-_MOST_FRAMES:]
    return "\n".join([*printed.strip()[-_MOST_PRINTED:].splitlines(), *places])


def _describe_compiler_error(error: BaseException) -> str:
    """numba reports each attempt of its compiler. The reason is in the first and the deepest."""
    whole = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip()
    reason = next((one for one in whole.splitlines() if one and "pipeline (step" not in one), "")
    if call := re.search(r"^ >>> (.+)", whole, re.MULTILINE):
        reason = f"it has no {call[1]}"
    deepest = re.findall(r"^ +\w+Error: (?!Failed in)(.+)", whole, re.MULTILINE)
    places = [
        Frame(os.path.abspath(file), int(line), name or "?")
        for file, line, name in _COMPILER_FRAME.findall(whole)
    ]
    frames = [frame for frame in places if not is_installed(frame.file)]
    name = frames[0].function if frames else "the function"
    cause = f"{CANT_COMPILE} {name}: {deepest[-1] if deepest else reason}"
    advice = [f"{reason[0].upper()}{reason[1:]}."] if deepest and reason else []
    if reason.startswith("Untyped global name") and "'function'" in reason:
        advice = ["A function that compiled code calls needs @njit too."]
    return "\n".join([cause, *advice, *_frame_lines(frames[::-1]), WHOLE_MESSAGE, whole])


def _frame_lines(frames: Iterable[Frame]) -> list[str]:
    return [str(one) for one in dict.fromkeys(frames) if not one.file.startswith(_OWN_FRAMES)]
