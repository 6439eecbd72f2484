"""The list of design keys, in the order of the form and the manual."""

from typing import Any

from tuiexp.design.keys import commands, limits, outputs, points, program, stopping, trace, trials
from tuiexp.design.keys.hypotheses import HYPOTHESES
from tuiexp.design.keys.key import Key, names_in
from tuiexp.design.keys.revisions import BENCHMARK
from tuiexp.design.keys.suite import LEFT_OUT, SUITE
from tuiexp.design.keys.variance import VARIANCE
from tuiexp.design.strategy import all_strategies

KEYS: list[Key[Any]] = [
    *program.PROGRAM,
    *SUITE,
    commands.SETUP,
    *commands.OPTIONS,
    *program.PARAMETERS,
    trials.TRIALS,
    *points.POINTS,
    HYPOTHESES,
    *outputs.OUTPUTS,
    *trials.RANDOMNESS,
    *stopping.STOPPING,
    *limits.LIMITS,
    *limits.CHECKING,
    *program.CODE_VERSIONS,
    *BENCHMARK,
    *trace.TRACE,
    *trials.MEASURING,
    *VARIANCE,
    *program.FILE,
    LEFT_OUT,
]
RESERVED_NAMES = (
    *("format", "question", "program", "command", "indicators", "trials", "seed", "paired"),
    *("factors", "fixed", "noise", "points", "outputs", "stop", "variance", "units"),
    *("timeout", "timed", "warmup", "pin", "agree", "directory", "imported"),
    *("setup", "prepare", "cleanup", "stdin", "exit_codes", "environment", "patterns"),
)
"""The keys of the first release. No other key takes its name from a program's parameter."""
MISPLACED = "It is a key of the design: move it above the first [table]."


def all_keys() -> list[Key[Any]]:
    """Every key that a design may have: those listed here, then the strategies', simplest first."""
    return [*KEYS, *(key for strategy in reversed(all_strategies()) for key in strategy.keys)]


def top_level_names() -> list[str]:
    """The plain keys and the tables that may stand at the top of a design."""
    return names_in("", all_keys())
