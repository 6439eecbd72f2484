"""A run's times in the formats of hyperfine 1's `--export-json` and `--export-csv`."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.design.indicator import EXIT_CODE, MAX_RSS, WALL_TIME
from tuiexp.design.model import CODE, COMMAND_FACTOR, PROGRAM_FACTOR, Design, Point
from tuiexp.design.model.program import BENCHMARK_FACTOR
from tuiexp.design.status import OK
from tuiexp.programs.command.template import BRACES, fill, measured_command
from tuiexp.store.csv_cells import csv_line
from tuiexp.store.trials import Trials
from tuiexp.text import label

Result = dict[str, Any]
_SUMMARY = ("command", "mean", "stddev", "median", "user", "system", "min", "max")


def unfinished_points(trials: Trials) -> list[int]:
    """The points that are left out. The formats can't mark a time that is missing or a bound."""
    return sorted(set(trials.rows.point[trials.rows.status != OK].tolist()))


def results(trials: Trials, given_names: Collection[str | None]) -> Iterator[Result]:
    """An entry for each point. As in hyperfine, a rival goes by its line unless it was named."""
    design, left_out = trials.design, unfinished_points(trials)
    for index, point in enumerate(trials.points):
        if index in left_out or not len(rows := trials.at(index)):
            continue
        levels = dict(zip(design.factor_names, map(label, point), strict=True))
        name = levels.pop(_program_factor(design), "")
        result = {"command": name if name in given_names else _line(design, point), **_times(rows)}
        yield result | ({"parameters": dict(sorted(levels.items()))} if levels else {})


def as_json(found: Sequence[Result]) -> str:
    return json.dumps({"results": found}, indent=2) + "\n"


def as_csv(found: Sequence[Result]) -> str:
    names = list(found[0].get("parameters", ())) if found else []
    lines: list[list[object]] = [[*_SUMMARY, *(f"parameter_{name}" for name in names)]]
    for result in found:
        summary = result | {"stddev": result["stddev"] or 0}
        lines.append([*map(summary.get, _SUMMARY), *(result["parameters"][n] for n in names)])
    return "".join(map(csv_line, lines))


def _program_factor(design: Design) -> str:
    """The factor whose levels say what is run, if the design has it."""
    if design.program.benchmarks:
        return BENCHMARK_FACTOR
    if design.program.command:
        return COMMAND_FACTOR
    return CODE if design.statements else PROGRAM_FACTOR


def _line(design: Design, point: Point) -> str:
    """What a point runs, with the values of its parameters."""
    settings = design.settings(point)
    if not (command := design.program.command):
        rival = settings.get(_program_factor(design))
        return str(design.program.name or design.program.code or rival)
    template = measured_command(command, settings)
    texts = {name: fill(f"{{{name}}}", settings) for name in settings if "{" not in name}
    return BRACES.sub(
        lambda found: texts.get(found[1], found[0]) if found[1] else found[0][0],
        template if isinstance(template, str) else " ".join(template),
    )


def _times(rows: Rows) -> Result:
    """A function's CPU time is not split, so its `user` and `system` are None."""
    columns, times = rows.columns, rows.columns[WALL_TIME.name]
    parts = {part: columns.get(f"{part}_time") for part in ("user", "system")}
    memory = columns.get(MAX_RSS.name, np.array([np.nan]))
    return {
        "mean": float(times.mean()),
        "stddev": float(times.std(ddof=1)) if len(times) > 1 else None,
        "median": float(np.median(times)),
        **{part: None if used is None else float(used.mean()) for part, used in parts.items()},
        "min": float(times.min()),
        "max": float(times.max()),
        "times": times.tolist(),
        **({} if np.isnan(memory).any() else {"memory_usage_byte": memory.astype(int).tolist()}),
        "exit_codes": columns.get(EXIT_CODE.name, np.zeros(len(times))).astype(int).tolist(),
    }
