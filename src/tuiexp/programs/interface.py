"""The interface of every program. Declarations load no numpy, numba or code of a user's."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tuiexp.design.indicator import CLOCKED, LOOPS, MAX_RSS, Indicator
from tuiexp.design.levels.reading import level_remarks
from tuiexp.design.model import Argument, Design, Value
from tuiexp.errors import Problem

if TYPE_CHECKING:
    from tuiexp.harness.job import Source
    from tuiexp.harness.session import Session


@dataclass(frozen=True)
class Parameter:
    """A parameter that a program declares: its type, default and allowed values."""

    name: str
    kind: Literal["algorithm", "instance", "environment"]
    type: type[bool] | type[int] | type[float] | type[str] | None
    """None takes any value."""
    default: Value | None = None
    help: str = ""
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    file: bool = False
    """Whether a value that is not among the choices is the path of an input file."""
    required: bool = False


class Program(ABC):
    """What a design runs: a built-in, a user's function or a command."""

    name: str
    help: str
    """A one-line summary, then any details."""
    parameters: tuple[Parameter, ...] = ()
    indicators: tuple[Indicator, ...] = ()
    any_parameters: bool = False
    """Whether it also takes parameters that it doesn't declare."""
    any_indicators: bool = False
    """Whether it may report indicators that it doesn't declare."""
    may_return_bare_value: bool = False
    """Whether its result may be one value without a name, which any indicator's name then takes."""
    traced: tuple[str, ...] = ()
    """For a program without `any_indicators`, those that it can report as a trace's x or y."""
    reads_clock: bool = False
    """Whether its own indicators may be times, whatever their names."""
    enforces_limits: bool = False
    """Whether its session ends a trial that passes a limit. Otherwise the worker is killed."""
    shares_rounds: bool = False
    """Whether a paired round costs much less in one batch than cut into several."""
    records_defaults: bool = True
    """Whether a design is given the defaults of the parameters that it leaves out."""
    wants_input: bool = False
    """Whether `make_input` is in use, or could supply an argument that has no value."""
    pythons: Mapping[Argument, str] = {}
    """If the Python is a parameter: the path that each of its values stands for."""
    overwritten: Collection[str] = ()
    """The files that one level's set-up has made, and another's has replaced."""

    report: Callable[[str], object] = staticmethod(lambda progress: None)
    """It is told how far a long set-up has come."""

    def missing_parameter(self, parameter: Parameter, where: str) -> Problem:
        """The problem with a design that gives a required parameter no value."""
        return Problem(where, f"{self.name} needs '{parameter.name}'", "Give it a value or levels.")

    def needs_timing(self, design: Design) -> bool:
        """Whether a design is timed even if none of its indicators is known to be a time."""
        return self.reads_clock

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        """The indicators that a timed trial yields at no extra cost, and so records."""
        return ()

    def check(self, design: Design) -> list[Problem]:
        """Problems that the declarations can't express. The design may have other errors."""
        return []

    def remarks(self, design: Design) -> list[str]:
        """What is allowed, yet may not be what was meant."""
        from difflib import get_close_matches

        known = [indicator.name for indicator in self.indicators]
        return level_remarks(design) + [
            f"'{name}' is taken for an indicator of your own. Did you mean '{close[0]}'?"
            for name in design.indicators
            if name not in known and (close := get_close_matches(name, known, 1, 0.87))
        ]

    def memory(self, settings: Mapping[str, Argument]) -> int:
        """Roughly the bytes that one worker needs for a trial with these settings."""
        return 0

    def files(self, design: Design) -> list[Path]:
        """The user's code and input files, as far as they are known before any trial has run."""
        return []

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        """The files and folders that the design names for a point with these settings."""
        return files_among(settings.values(), design.directory)

    def uses_directory(self, design: Design) -> bool:
        """Whether it matters where the design lies. It doesn't to a built-in without files."""
        return bool(design.program.command or self.files(design))

    def sources(self) -> list[Path]:
        """The Python files that define it. They key the compiled-code cache, and are hashed."""
        return []

    def set_up(
        self, design: Design, stopping: Callable[[], bool]
    ) -> AbstractContextManager[object]:
        """Work done once on each machine before any trial, and undone on leaving the context.

        It asks `stopping` several times a second, and gives up if told so.
        """
        return nullcontext()

    def worker_source(self, design: Design) -> Source | None:
        """What a worker in any Python can load it from; None if it needs the whole of tuiexp."""
        return None

    @abstractmethod
    def open(self, design: Design) -> Session:
        """Load it. Called in a worker, in the design's directory; raises RunError if it can't."""


def may_record_loops(design: Design) -> bool:
    """Whether `loops` would be the number of calls, rather than an indicator of the user's own.

    A stored design doesn't say which indicators were automatic, but has `loops` after the others.
    """
    if LOOPS.name not in design.indicators:
        return True
    names = {name.casefold() for name in design.names}
    return design.indicators[-1] == LOOPS.name and names >= {*CLOCKED, MAX_RSS.name}


def files_among(words: Iterable[object], directory: Path) -> list[Path]:
    """The existing files that any of these values names."""
    paths = (directory / word for word in dict.fromkeys(words) if isinstance(word, str))
    return [path for path in paths if os.path.isfile(path)]
