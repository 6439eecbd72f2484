"""The options of a race. Each is declared once, for the command line and for Python.

Those that hyperfine has keep its spelling. This module stays light, since `--help` loads it.
"""
# ruff: noqa: RUF009 - `_option` makes a field, and no shared default

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple


class RaceOption(NamedTuple):
    """How an option is given. Its flag and its keyword are the name of its field in `Race`."""

    kind: type
    """Of each value: bool, int, float, str or Path."""
    values: str
    """A word for each value that follows the flag."""
    help: str
    short: str = ""
    repeatable: bool = False
    in_bisect: bool = True


def _option(kind: type, values: str, help: str, short: str = "", **traits: bool) -> Any:
    declared = RaceOption(kind, values, help, short, **traits)
    default = () if declared.repeatable else False if kind is bool else None
    return field(default=default, metadata={"option": declared})


def _texts(values: str, help: str, short: str = "") -> Any:
    return _option(str, values, help, short, repeatable=True)


@dataclass(frozen=True)
class Race:
    """What to race, and how."""

    rivals: Sequence[str]
    """Command lines, statements, or functions as file.py:function or module:function."""
    bisect: bool = False
    """Whether it searches the revisions for a change, in place of comparing them all."""
    revisions: str | None = _option(
        str,
        "REVS",
        "Race git revisions: main,. or v1.0..HEAD. A dot is the working tree.",
        in_bisect=False,
    )
    fail_on_regression: bool = _option(
        bool,
        "",
        "Exit with 0 if no rival is worse than the first, 1 if one is, and 3 if it can't tell.",
        in_bisect=False,
    )
    code: bool = _option(
        bool, "", "The rivals are Python statements, as in timeit. Parameters arrive as variables."
    )
    benchmarks: Sequence[str] = _texts(
        "PATH", "Run this pytest-benchmark or asv suite, a folder or a file, in place of rivals."
    )
    benchmark_pattern: str | None = _option(
        str, "PATTERN", "Run only the benchmarks whose names match: 'parse and not large'.", "-k"
    )
    benchmark_file: Sequence[str] = _texts(
        "FILE", "Give every revision the newest version of this file or folder."
    )
    tested_file: Sequence[str] = _texts(
        "FILE", "Say that this file, which a rival names, is code under test and no benchmark."
    )
    set: Sequence[str] = _texts(
        "NAME=LEVELS",
        "Give a parameter a value or levels, or set a key of the design: 'n=64..4096 x2'.",
    )
    make_input: str | None = _option(
        str,
        "NAME",
        "The input of functions: random, sorted, reversed, few-unique, array, string, or your own "
        "file.py:function.",
    )
    python: Sequence[str] = _texts(
        "PATH",
        "Run functions in this Python, not the project's. Give it several times to compare them.",
    )
    shell: bool = _option(bool, "", "Run commands through sh, for pipes, ~ and globs.")
    setup: Sequence[str] = _texts(
        "CMD",
        "Run this once before the trials, or once in each revision. With --code it is Python.",
        "-s",
    )
    prepare: Sequence[str] = _texts(
        "CMD", "Run this before each trial, untimed. Give it once, or once for each rival.", "-p"
    )
    conclude: Sequence[str] = _texts(
        "CMD", "Run this after each trial, untimed. Give it once, or once for each rival.", "-C"
    )
    cleanup: Sequence[str] = _texts("CMD", "Run this once after all the trials.", "-c")
    input: str | None = _option(str, "FILE", "The commands' standard input.")
    ignore_failure: bool = _option(bool, "", "Accept any exit status, and report it.", "-i")
    show_output: bool = _option(bool, "", "Print what the commands print.")
    parameter_list: Sequence[tuple[str, object]] = _texts(
        "NAME A,B,...", "Run with each of these values in place of {NAME}.", "-L"
    )
    parameter_scan: Sequence[tuple[str, str, str]] = _texts(
        "NAME MIN MAX", "Run with each number from MIN to MAX in place of {NAME}.", "-P"
    )
    parameter_step_size: str | None = _option(str, "STEP", "The step of the scan.", "-D")
    command_name: Sequence[str] = _texts("NAME", "Name the next rival.", "-n")
    reference: str | None = _option(
        str, "RIVAL", "A further rival, with which the others are compared.", in_bisect=False
    )
    reference_name: str | None = _option(str, "NAME", "Name the reference.", in_bisect=False)
    seconds: float | None = _option(float, "S", "Spend at most this long on trials.")
    runs: int | None = _option(int, "N", "Run exactly N rounds.", "-r")
    min_runs: int | None = _option(int, "N", "Run at least N rounds.", "-m")
    max_runs: int | None = _option(int, "N", "Run at most N rounds.", "-M")
    warmup: int | None = _option(int, "N", "Begin with N unrecorded runs. By default 1.", "-w")
    timeout: float | None = _option(float, "S", "End any trial after this long.")
    margin: str | None = _option(
        str, "M", "Smaller differences don't count. By default 2%, or 5% in a regression check."
    )
    export_markdown: Path | None = _option(
        Path, "FILE", "Write the table and the verdict as Markdown. - is standard output."
    )
    export_json: Path | None = _option(Path, "FILE", "Write every time, as hyperfine's JSON.")
    export_csv: Path | None = _option(Path, "FILE", "Write a summary, as hyperfine's CSV.")
    out: Path | None = _option(
        Path,
        "RUN",
        "The new run folder. By default it is under results/, named after the rivals.",
        "-o",
    )

    @property
    def all_rivals(self) -> list[str]:
        """The rivals, after the reference if there is one."""
        return [*([] if self.reference is None else [self.reference]), *self.rivals]

    @property
    def exports(self) -> dict[str, Path]:
        """The files to write, by their options' names."""
        files = {name: getattr(self, name) for name in OPTIONS if name.startswith("export_")}
        return {name: file for name, file in files.items() if file}


OPTIONS: dict[str, RaceOption] = {
    one.name: one.metadata["option"] for one in fields(Race) if one.metadata
}
