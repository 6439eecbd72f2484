"""Everything that can be known about a design before it runs. None of its code is run."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuiexp.design.levels.reading import overlong_levels
from tuiexp.design.model import Design, Point
from tuiexp.design.points import design_points
from tuiexp.design.strategy import strategy_of
from tuiexp.design.toml_fields import MAX_PROBLEMS
from tuiexp.errors import InputError, Problem, match_name, suggest
from tuiexp.programs.interface import Program
from tuiexp.programs.validation import validate_design
from tuiexp.resources import free_memory
from tuiexp.store.attributes import with_attribute_files
from tuiexp.store.reuse_record import ReuseRecord
from tuiexp.store.upgrade import Upgrade
from tuiexp.text import label, size

_NUMBER_BYTES = 20
_LITTLE_MEMORY = 20_000_000
"""Any machine has this much, and asking would delay the form."""


@dataclass(frozen=True)
class CheckedDesign:
    """A design with its program, its points, its problems and what it will need."""

    design: Design
    """As much as could be read, with the program's defaults filled in."""
    program: Program | None
    problems: list[Problem]
    points: list[Point]
    """Empty if the levels or the plan have problems."""
    disk: int = 0
    """About the most bytes that trials.csv will take."""
    memory: int = 0
    """About the most bytes that one worker will need."""
    reuse: ReuseRecord | None = None
    """The run whose trials it is to take over, if any."""

    @property
    def trials(self) -> int:
        return strategy_of(self.design).most_trials(len(self.points))

    def require_valid(self) -> Program:
        if self.problems or self.program is None:
            raise InputError(*self.problems)
        return self.program


def check_design(
    document: Mapping[str, Any], folder: Path, out: Path | None = Path(), *, local: bool = True
) -> CheckedDesign:
    """Check a design's document, whose file is in `folder`.

    The disk that would hold `out` must have room, unless that is None; and, if the trials are
    to be `local`, this machine must have the memory and processor they ask for.
    """
    try:
        document = Upgrade(document).document()
    except InputError as error:
        return CheckedDesign(Design(), None, list(error.problems), [], 0, 0)
    design, program, problems = validate_design(document, folder)
    problems += overlong_levels(design)
    try:
        design = with_attribute_files(design)
        problems += [] if problems else _expected_problems(design)
    except InputError as error:
        problems += error.problems
    points: list[Point] = []
    if not any(problem.where.startswith(("factors", "tune", "points")) for problem in problems):
        try:
            points = design_points(design)
        except InputError as error:
            problems += error.problems
    disk = strategy_of(design).most_trials(len(points)) * row_bytes(design)
    if out is not None:
        problems += disk_problems(disk, out)
    memory = _memory(design, program, points) if program and not problems else 0
    if local and memory > _LITTLE_MEMORY and memory > (free := free_memory()):
        what = f"one trial needs about {size(memory)} of memory, and {size(free)} is free"
        problems.append(Problem("factors", what, "Use smaller sizes."))
    if (
        local
        and design.timing.pin is not None
        and design.timing.pin not in (cpus := os.sched_getaffinity(0))
    ):
        remedy = f"Choose one from {min(cpus)} to {max(cpus)}."
        problems.append(Problem("pin", f"CPU {design.timing.pin} is not available here", remedy))
    if len(problems) > MAX_PROBLEMS:
        problems[MAX_PROBLEMS:] = [Problem("", "There are more problems", "Fix these first.")]
    return CheckedDesign(design, program, problems, points, disk, memory)


def _expected_problems(design: Design) -> Iterator[Problem]:
    for indicator, attribute in design.checks.expected.items():
        if match_name(attribute, design.attributes) is None:
            remedy = "Describe the instances under [attributes]."
            if design.attributes:
                remedy = suggest(attribute, design.attributes)
            yield Problem(f"expected.{indicator}", f"there is no attribute '{attribute}'", remedy)


def row_bytes(design: Design) -> int:
    """About the most bytes that one row of trials.csv takes."""
    levels = sum(
        sum(len(label(level)) + 1 for level in factor.levels) / len(factor.levels)
        for factor in design.factors
    )
    numbers = len(design.indicators) + len(design.noise) + bool(design.variance.importance)
    counters = (len(str(design.trials)) + 1) * (2 if design.timing.timed else 1)
    return round(
        levels + counters + len("ok,") + (numbers + bool(design.checks.agree)) * _NUMBER_BYTES
    )


def disk_problems(needed: int, out: Path) -> list[Problem]:
    out = out.absolute()
    free = shutil.disk_usage(next(p for p in (out, *out.parents) if os.path.exists(p))).free
    if needed <= free:
        return []
    what = f"the results need about {size(needed)} of disk, and {size(free)} is free"
    return [Problem("trials", what, "Use fewer trials or points, or another disk.")]


def _memory(design: Design, program: Program, points: list[Point]) -> int:
    if type(program).memory is Program.memory:
        return 0
    bounded = {name: design.sampled(name).extremes for name in design.noise}
    drawn = {
        name: max(values, key=lambda value: 0 if isinstance(value, str) else value)
        for name, values in bounded.items()
    }
    files = [parameter for parameter in program.parameters if parameter.file]

    def needed(point: Point) -> int:
        settings = {**design.settings(point), **drawn}
        for parameter in files:
            if (value := settings.get(parameter.name)) and value not in parameter.choices:
                settings[parameter.name] = str(design.directory / str(value))
        return program.memory(settings)

    return max(map(needed, points))
