"""The keys that say which files are the benchmark when git revisions are compared."""

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import Scope, has
from tuiexp.design.keys.types import texts

_REVISIONS = Scope(
    "revisions", lambda document: has(document, "revisions"), "Remove it, or add revisions."
)
BENCHMARK_FILES: Key[tuple[str, ...]] = Key(
    "benchmark_files",
    texts(),
    "Benchmark files",
    "The files and folders that every revision takes from the newest one.",
    default=(),
    unset="add a file",
    example=["bench.py"],
    manual="commits.md#the-same-benchmark",
    applies=_REVISIONS,
)
TESTED_FILES: Key[tuple[str, ...]] = Key(
    "tested_files",
    texts(),
    "Tested files",
    "The files that a rival names, and that are code under test rather than the benchmark.",
    default=(),
    unset="add a file",
    example=["parser.py"],
    manual="commits.md#the-same-benchmark",
    applies=_REVISIONS,
    changes_trials=False,
)
BENCHMARK = grouped("Code versions", BENCHMARK_FILES, TESTED_FILES)
