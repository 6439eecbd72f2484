"""The tracer's log, read as what each trial did with which paths."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

import tuiexp
from tuiexp.files import memory_file
from tuiexp.programs.command import trace_marks
from tuiexp.runner.dependencies import tracer

_START = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from tuiexp.runner.dependencies.tracer import main; main()"
)
_WRITES = (tracer.REPLACE, tracer.UPDATE, tracer.OVERWRITE, tracer.APPEND, tracer.MAKE_FOLDER)


@dataclass
class Uses:
    """What one trial of a command did, or one stretch of a function's trials."""

    point: int | None = None
    """None for a function, since its trials share what they have loaded."""
    inputs: dict[tuple[str, str], None] = field(default_factory=dict)
    """In order, the tracer's letter and the path of each thing that it used and had not made."""
    written: set[str] = field(default_factory=set)
    replaced: set[str] = field(default_factory=set)
    """Those of the written files whose former contents are gone."""
    rewritten: set[str] = field(default_factory=set)
    """Those of the written files whose former contents it read."""
    prepared: set[str] = field(default_factory=set)
    """Those of the written files that a step around the measured command wrote."""
    former: dict[str, str] = field(default_factory=dict)
    """The hashes that some of the written files had before."""
    _made: set[str] = field(default_factory=set)
    _measured_reads: set[str] = field(default_factory=set)

    @property
    def opened(self) -> set[str]:
        """The files whose contents it read, or that it ran."""
        return {path for letter, path in self.inputs if letter in (tracer.READ, tracer.RUN)}

    def add(self, letter: str, path: str, *, measured: bool) -> None:
        if letter not in _WRITES or letter == tracer.UPDATE:
            self._add_input(tracer.READ if letter == tracer.UPDATE else letter, path, measured)
        if letter not in _WRITES:
            return
        self.written.add(path)
        if not measured:
            self.prepared.add(path)
        if path in self._measured_reads:
            self.rewritten.add(path)
        if letter in (tracer.REPLACE, tracer.OVERWRITE):
            self.replaced.add(path)
        if letter in (tracer.REPLACE, tracer.MAKE_FOLDER):
            self._made.add(path)

    def _add_input(self, letter: str, path: str, measured: bool) -> None:
        folder = path if self._made else ""
        while folder and folder not in self._made:
            folder = folder.rpartition("/")[0]
        if folder:
            return
        self.inputs[letter, path] = None
        if measured and letter in (tracer.READ, tracer.RUN):
            self._measured_reads.add(path)
            if path in self.written:
                self.rewritten.add(path)


@dataclass
class Trace:
    """What the tracer saw during one task."""

    trials: list[Uses] = field(default_factory=list)
    calls: int = 0
    """About how many system calls it held up."""
    interrupted: bool = False
    """Whether a signal may have made a call fail, which it would not have done untraced."""
    complete: bool = True
    """False if the system, or one of the programs, doesn't allow tracing."""


class CallLog:
    """A log in memory, for the tracers of one worker."""

    def __init__(self, *, marked: bool) -> None:
        """If trials are `marked`, as a command's are, all that lies between them is ignored."""
        self._file, self._marked = memory_file("tuiexp-calls"), marked
        package = str(Path(tuiexp.__file__).parent.parent)
        self.launcher = [sys.executable, "-I", "-S", "-c", _START, package]
        """The start of a command line. `tracer.main` says what must follow."""
        self.launcher.append(f"/proc/{os.getpid()}/fd/{self._file}")

    def read(self, *, clear: bool = False) -> Trace:
        """What has been logged since the log was cleared."""
        size = os.fstat(self._file).st_size
        text = os.fsdecode(os.pread(self._file, size, 0)) if size else ""
        if clear and size:
            self.clear()
        trace, measured = Trace([] if self._marked else [Uses()]), True
        uses = trace.trials[0] if trace.trials else None
        for record in text.split("\0")[:-1]:
            match record[0], record[1:]:
                case tracer.CALLS, _:
                    trace.calls += tracer.CALLS_PER_RECORD
                case tracer.UNTRACEABLE, _:
                    trace.complete = False
                case tracer.INTERRUPTED, _:
                    trace.interrupted |= uses is not None
                case tracer.MARK, trace_marks.END:
                    uses = None
                case tracer.MARK, step if step.isdecimal():
                    trace.trials.append(uses := Uses(int(step)))
                case tracer.MARK, step:
                    measured = step == trace_marks.MEASURED
                case tracer.FORMER, text if uses:
                    digest, slash, path = text.partition("/")
                    uses.former[_normal(slash + path)] = digest
                case letter, path if uses:
                    uses.add(letter, _normal(path), measured=measured)
        return trace

    def clear(self) -> None:
        os.ftruncate(self._file, 0)

    def close(self) -> None:
        os.close(self._file)


def _normal(path: str) -> str:
    """The path without `..`. Links stay in it, so that pointing one elsewhere is a change."""
    before, dots, after = f"{path}/".rpartition("/../")
    path = f"{os.path.realpath(before + dots)}/{after}" if dots else path
    return os.path.normpath("/" + path.lstrip("/"))
