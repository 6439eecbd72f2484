"""An existing pytest-benchmark or asv suite as a program. Nothing here runs its code."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath

from tuiexp.design.indicator import (
    CALL_TIMES,
    COUNTERS,
    CPU_TIME,
    LOOPS,
    MAX_RSS,
    PEAK_MEMORY,
    WALL_TIME,
    Indicator,
)
from tuiexp.design.keys.suite import PATTERN
from tuiexp.design.model import BENCHMARK_FACTOR, BENCHMARKS, PYTHON, Design
from tuiexp.errors import Problem
from tuiexp.harness.job import Source
from tuiexp.harness.session import Session
from tuiexp.harness.suites.names import selected
from tuiexp.programs.function.interpreters import find_python
from tuiexp.programs.function.program import python_problems
from tuiexp.programs.interface import Parameter, Program

_ASV_CONFIG = "asv.conf.json"
_ASV_FOLDER = re.compile(r'^\s*\{?[^/\n]*"benchmark_dir"\s*:\s*"([^"]+)"', re.MULTILINE)
_ASV_BENCHMARK = re.compile(rb"def (time_|Time[A-Z_])")
_PYTEST_BENCHMARK = re.compile(rb"def (test|bench)\w*\([^)]*\bbenchmark\b|\bmark\.benchmark\b")
_SUITE_FOLDERS = ("tests", "benchmarks", "benches")
_OF_A_SUITE = re.compile(
    r"(.*[_-])?(tests?|conftest|bench(es|marks?|marking)?|perf(ormance)?|asv)([_.-].*)?"
)


class SuiteProgram(Program):
    """Its benchmarks are the levels of a factor, which `runner.suite_listing` fills in."""

    help = "An existing pytest-benchmark or asv suite."
    indicators = (WALL_TIME, CPU_TIME, PEAK_MEMORY, MAX_RSS, *COUNTERS, *CALL_TIMES, LOOPS)
    reads_clock = True
    copy = ""
    newer_paths: Sequence[str] = ()
    """As in `SuiteSource`. Those who make a revision's copy set both."""

    def __init__(self, design: Design) -> None:
        self.name = ", ".join(design.program.benchmarks)
        self.pythons = {
            one: find_python(str(one), design.directory) for one in design.arguments(PYTHON)
        }
        self.parameters = (
            Parameter(BENCHMARK_FACTOR, "instance", str, help="by default, all that are selected"),
            *[Parameter(PYTHON, "algorithm", str, help="the interpreters")] * bool(self.pythons),
        )

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        return WALL_TIME, CPU_TIME, MAX_RSS, *CALL_TIMES, LOOPS

    def check(self, design: Design) -> list[Problem]:
        problems = [
            Problem(BENCHMARKS, f"there is no '{path}'", f"Paths start at {design.directory}.")
            for path in design.program.benchmarks
            if not (design.directory / path).exists()
        ]
        try:
            selected(PATTERN.get(design) or "", [""])
        except (SyntaxError, TypeError):
            remedy = "Join parts of names with and, or and not."
            problems.append(Problem(PATTERN.path, "this is not a valid expression", remedy))
        paths = suite_paths(design)
        if len(paths) > 1 and {"asv", "pytest"} <= {*map(_tool_of, paths)}:
            what = "some are asv's, and some are pytest's"
            problems.append(Problem(BENCHMARKS, what, "Run each kind by itself."))
        return [*problems, *python_problems(design, self.pythons)]

    def uses_directory(self, design: Design) -> bool:
        return True

    def worker_source(self, design: Design) -> Source:
        from tuiexp.harness.suites.source import SuiteSource
        from tuiexp.programs.jobs import function_outputs

        paths = suite_paths(design)
        return SuiteSource(
            list(map(str, paths)),
            {*map(_tool_of, paths)} - {""} == {"asv"},
            BENCHMARK_FACTOR,
            PATTERN.get(design) or "",
            function_outputs(design, as_written=True),
            self.copy,
            self.newer_paths,
        )

    def open(self, design: Design) -> Session:
        raise NotImplementedError("only a worker can load a suite")


def suite_paths(design: Design) -> list[Path]:
    """The suite's folders and files. asv's configuration stands for the folder that it names."""
    found = []
    for path in (design.directory / one for one in design.program.benchmarks):
        config = path if path.name == _ASV_CONFIG else path / _ASV_CONFIG
        if os.path.isfile(config):
            named = _ASV_FOLDER.search(config.read_text(errors="replace"))
            inner = config.parent / (named[1] if named else "benchmarks")
            path = inner if inner.is_dir() else config.parent
        found.append(Path(os.path.normpath(path)))
    return found


def suite_files(root: Path, path: str, names: Collection[str]) -> set[str]:
    """The files and folders that surely belong to the suite at `path`, among a repository's files.

    A path such as `.` also holds the code under test, which may have a name like `t_test.py`. So
    there only folders named `tests` or `benchmarks` count, and files that hold benchmarks.
    A single file has its folder with it, if that is named like a suite.
    """
    folders = (folder for folder in PurePath(path).parents[:1] if path in names)
    whole = [str(one) for one in (*folders, PurePath(path)) if _OF_A_SUITE.fullmatch(one.name)]
    inside = (PurePath(name) for name in names if PurePath(name).is_relative_to(path))
    parts = set(whole[:1]) or {part for name in inside if (part := _suite_part(root, name, path))}
    above = {str(folder / "conftest.py") for folder in PurePath(path).parents}
    return (parts or {path} - {"."}) | above.intersection(names)


def lies_among_tests(name: str, packages: Collection[str]) -> bool:
    """Whether a repository's file is in a folder of tests or benchmarks, to judge by the names."""
    folders = name.split("/")[:-1]
    top = (folder for folder in folders[:1] if folder not in packages)
    return any(map(_OF_A_SUITE.fullmatch, top)) or any(one in _SUITE_FOLDERS for one in folders)


def _suite_part(root: Path, file: PurePath, top: str) -> str | None:
    """The outermost folder of a file below `top`, or else the file, that is surely of a suite."""
    below = (one for one in reversed(file.parents) if one.parent.is_relative_to(top))
    if folder := next((one for one in below if one.name in _SUITE_FOLDERS), None):
        return str(folder)
    may_be = file.suffix == ".py" and any(map(_OF_A_SUITE.fullmatch, file.relative_to(top).parts))
    return str(file) if file.name == "conftest.py" or (may_be and _tool_of(root / file)) else None


def _tool_of(path: Path) -> str:
    """Whose benchmarks a file or a folder holds: "pytest", "asv" or nobody's."""
    texts = [file.read_bytes() for file in _python_files(path)]
    if any(map(_PYTEST_BENCHMARK.search, texts)):
        return "pytest"
    return "asv" * any(map(_ASV_BENCHMARK.search, texts))


def _python_files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, inner, files in os.walk(path):
        inner[:] = [name for name in inner if name[0] != "." and name != "site-packages"]
        yield from filter(Path.is_file, (Path(folder, f) for f in files if f.endswith(".py")))
