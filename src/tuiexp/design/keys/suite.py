"""The keys of a design that runs an existing suite of benchmarks."""

from collections.abc import Iterator

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import Scope, has
from tuiexp.design.keys.types import table_of, text, texts
from tuiexp.design.model import BENCHMARKS, Design
from tuiexp.errors import Problem

SUITES = Scope("a suite", lambda document: has(document, BENCHMARKS))


def _conflicts(design: Design) -> Iterator[Problem]:
    program = design.program
    if program.name or program.command or design.statements or design.races_functions:
        yield Problem(BENCHMARKS, "there is also another program", "Keep one of the two.")
    for key, value in {"make_input": program.make_input, "calls": design.timing.calls}.items():
        if value:
            yield Problem(key, "a suite decides this for each of its benchmarks", "Remove it.")


PATHS = Key(
    BENCHMARKS,
    texts(),
    "Benchmarks",
    "The folders or files of a pytest-benchmark or asv suite, in place of a program. They add the "
    "factor `benchmark`.",
    unset="add a folder or a file",
    example=["benchmarks"],
    manual="commits.md#run-an-existing-suite",
    check=_conflicts,
)
PATTERN = Key(
    "benchmark_pattern",
    text(),
    "Select",
    "Which of the suite's benchmarks to run: a part of their names, or an expression such as "
    "`parse and not large`.",
    unset="all",
    example="parse",
    applies=SUITES,
    changes_trials=False,
)
LEFT_OUT = Key(
    "left_out",
    table_of(text()),
    "Left out",
    "In a run's design: the suite's benchmarks that were not run, each with the reason.",
    unset="add name = reason",
    group="File",
    applies=Scope("a run's design", lambda document: has(document, "left_out")),
    changes_trials=False,
)
SUITE = grouped("What is measured", PATHS, PATTERN)
