"""What a design runs: a function or a command, and the trace that it reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tuiexp.design.indicator import DETAILS, MEASURED, Indicator
from tuiexp.design.revisions.revision import Revision

CommandLine = str | tuple[str, ...]
"""A command with placeholders: one line to split into arguments, or the arguments."""
Step = CommandLine | Mapping[str, CommandLine]
"""What runs before or after each trial: one command, or one for each level of `command`."""
STEPS = ("prepare", "cleanup")

COMMAND_FACTOR = "command"
"""The factor whose levels are whole commands."""
PROGRAM_FACTOR = "program"
"""The factor whose levels are functions, in a design without a `program` or a `command`."""
CODE = "code"
"""The key, or the factor, that holds Python statements, in a design with no other program."""
BENCHMARKS, BENCHMARK_FACTOR = "benchmarks", "benchmark"
"""The key that names an existing suite, and the factor whose levels are its benchmarks."""
MAKE_INPUT = "make_input"
"""The key, or the factor, that names what makes a function's input."""
PYTHON = "python"
"""The key, or the factor, that names the Python in which functions run."""
ELAPSED_TIME = "elapsed_time"
"""The name of a trace's x, where the design gives none."""


class FunctionName(NamedTuple):
    """A user's function, which a design names as "file.py:function" or "module:function"."""

    file: str
    function: str
    """Empty where only the file is named."""


def function_named(program: str | None) -> FunctionName | None:
    """The function that a program's name stands for; None for a built-in."""
    if not program or not (":" in program or program.endswith(".py")):
        return None
    file, colon, function = program.rpartition(":")
    return FunctionName(file, function) if colon else FunctionName(program, "")


@dataclass(frozen=True)
class Command:
    """A command line to measure, and how it is run and read."""

    run: CommandLine | None = None
    """None where the factor `command` holds the commands."""
    setup: CommandLine | None = None
    prepare: Step | None = None
    cleanup: Step | None = None
    teardown: CommandLine | None = None
    stdin: str | None = None
    exit_codes: tuple[int, ...] = (0,)
    environment: Mapping[str, str] = field(default_factory=dict)
    patterns: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    """For an indicator, its regular expression, or one for each rival by the level's label."""
    shell: bool = False
    """Whether each line goes through sh."""
    verify: CommandLine | None = None
    """The untimed checker of a trial's output."""
    keep_output: bool = False
    grace: float = 1.0
    """The seconds between SIGTERM and SIGKILL at a time limit."""
    accept_last_answer: bool = False
    details: bool = False

    @property
    def measured(self) -> tuple[Indicator, ...]:
        """The indicators that tuiexp measures, and never looks for in the output."""
        return (*MEASURED, *DETAILS) if self.details else MEASURED

    def own_steps(self, rival: str) -> dict[str, CommandLine]:
        """The settings that hold those steps of a rival which differ between the rivals."""
        steps = {key: getattr(self, key) for key in STEPS}
        return {
            step_setting(key): step.get(rival, ())
            for key, step in steps.items()
            if isinstance(step, Mapping)
        }


def step_setting(key: str) -> str:
    """The name under which a point's settings hold its own step. No parameter can have it."""
    return f"{{{key}}}"


@dataclass(frozen=True)
class ProgramSpec:
    """What a design runs, as its keys name it."""

    name: str | None = None
    """A built-in or a function."""
    code: str | None = None
    """A Python statement, in place of a function."""
    code_setup: str | None = None
    """The `setup` of statements, which is Python too."""
    benchmarks: tuple[str, ...] = ()
    """The folders or files of a pytest-benchmark or asv suite, in place of a function."""
    make_input: str | None = None
    """A ready-made input or a function, which supplies the arguments that are not parameters."""
    python: str | None = None
    """The interpreter of its functions, as it was written. By default it is the project's."""
    command: Command | None = None
    revisions: tuple[Revision, ...] = ()
    """The git revisions in which the program is run. They are the levels of its first factor."""
    build: CommandLine | None = None
    """The `setup` of a function, which builds each revision. A command has its own."""
    versions: tuple[str, ...] = ()
    """Commands that print the versions of the tools in use."""
    imported: str | None = None
    """In place of a program: the file that the trials came from."""


@dataclass(frozen=True)
class Trace:
    """A value that a trial reports again and again as it runs, such as a heuristic's cost."""

    y: str
    x: str | None = None
    """What the trial reports with each value, such as its steps. None is the elapsed time."""

    @property
    def x_name(self) -> str:
        """The heading of x in traces.csv."""
        return self.x or ELAPSED_TIME

    @property
    def x_unit(self) -> str:
        return "" if self.x else "s"
