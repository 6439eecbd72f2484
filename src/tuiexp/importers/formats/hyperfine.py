"""The JSON of `hyperfine --export-json`, in versions 1 and 2."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import ORDER
from tuiexp.design.indicator import CPU_TIME, MAX_RSS, WALL_TIME, Indicator
from tuiexp.design.model import COMMAND_FACTOR
from tuiexp.design.status import FAILED, OK
from tuiexp.errors import input_error, match_name
from tuiexp.importers.exit_codes import exit_statuses
from tuiexp.importers.factor_columns import (
    EMPTY,
    as_words,
    column_of,
    kept_apart,
    occurrences,
    parameter_columns,
)
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import (
    IN_BLOCKS,
    SECONDS_IN,
    Measurements,
    chosen_indicators,
)
from tuiexp.importers.options import NOT_RUN, ImportOptions
from tuiexp.importers.result_file import ResultFile
from tuiexp.options import option
from tuiexp.stats.estimate import Floats

Parameters = Mapping[str, str]
_COUNTERS = ("instructions", "cache_references", "cache_misses", "branch_misses")
_METRICS = {
    "time_wall_clock": WALL_TIME,
    "time_cpu": CPU_TIME,
    "time_user": replace(CPU_TIME, name="user_time", help="processor time in user mode"),
    "time_system": replace(CPU_TIME, name="system_time", help="processor time in the kernel"),
    "memory_peak_resident": MAX_RSS,
    "cpu_cycles": Indicator("cycles", better="lower"),
    **{name: Indicator(name, better="lower") for name in _COUNTERS},
}
_SCALES = {"s": SECONDS_IN, "B": {"byte": 1.0}}
_SIGNAL = "signal"
_NO_MEMORY = "hyperfine 1 records the largest memory of all the runs so far, not that of each run"


class _Runs(NamedTuple):
    """The executions of one command."""

    values: Mapping[Indicator, list[float]]
    exit_codes: list[str]


def recognises(file: ResultFile) -> bool:
    return file.json.has("results")


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    export, wanted = file.json, options.indicators
    version = export["schema_version"].number() if export.has("schema_version") else 1
    if version > 2:
        what = f"this is version {version:g} of hyperfine's format, and tuiexp reads 1 and 2"
        raise export["schema_version"].problem(what, "Upgrade tuiexp.")
    results, notes = export["results"].entries(), []
    if results[0].has("measurements"):
        by_result = list(map(_runs_of_version_2, results))
    else:
        by_result = list(map(_runs_of_version_1, results))
        if len(without := [w for w in wanted if not match_name(w, [MAX_RSS.name])]) < len(wanted):
            if not (wanted := without):
                raise input_error(option("indicators"), _NO_MEMORY, "Measure with hyperfine 2.")
            notes.append(f"{MAX_RSS.name} is left out: {_NO_MEMORY}.")
    codes = [code for runs in by_result for code in runs.exit_codes]
    meant = exit_statuses(set(codes), str(file.path), options, notes)
    counts = [len(runs.exit_codes) for runs in by_result]
    result_of = np.repeat(np.arange(len(results)), counts)
    parameters = list(map(_parameters, results))
    factors = parameter_columns(parameters, result_of)
    commands = _commands(list(map(_name, results)), parameters)
    heading = "template" if COMMAND_FACTOR in factors else COMMAND_FACTOR
    if len(set(commands)) > 1 or not factors:
        factors = {heading: column_of(as_words(commands), result_of), **factors}
    elif commands[0] != EMPTY:
        notes.append(f"The command is {commands[0]}")
    if any(parameters) and not all(parameters):
        notes.append("The reference command takes no parameters, so its levels are 'none'.")
    if len(results) > 1:
        notes.append(IN_BLOCKS.format(tool="hyperfine", each="command"))
    status = np.array([meant[code] for code in codes], np.uint8)
    return Measurements(
        factors,
        chosen_indicators(_values(by_result, status), wanted),
        np.where(status == NOT_RUN, FAILED, status),
        extras={ORDER: np.arange(1.0, len(codes) + 1)},
        messages={
            row: "ended by a signal" if codes[row] == _SIGNAL else f"exit status {codes[row]}"
            for row in np.flatnonzero(status != OK).tolist()
        },
        notes=notes,
    )


def _runs_of_version_1(result: JsonNode) -> _Runs:
    if not result.has("times") and result.has("mean"):
        raise result.only_summaries(
            "runs", "Import the file as hyperfine's --export-json wrote it."
        )
    times = result["times"].numbers()
    codes = ["0"] * len(times)  # old versions record none
    if result.has("exit_codes"):
        codes = list(map(_exit_code, result["exit_codes"].entries()))
        if len(codes) != len(times):
            raise result["exit_codes"].problem(
                f"this has {len(codes)} entries for {len(times)} times"
            )
    return _Runs({WALL_TIME: times}, codes)


def _runs_of_version_2(result: JsonNode) -> _Runs:
    runs = result["measurements"].entries()
    codes = [_exit_code(run["exit_code"]) if "exit_code" in run.table() else "0" for run in runs]
    values = {
        indicator: [_quantity(run[key], indicator) if run.has(key) else np.nan for run in runs]
        for key, indicator in _METRICS.items()
    }
    return _Runs(values, codes)


def _quantity(metric: JsonNode, indicator: Indicator) -> float:
    units = _SCALES.get(indicator.unit)
    return metric["value"].number() * (metric["unit"].scale(units) if units else 1)


def _exit_code(code: JsonNode) -> str:
    return _SIGNAL if code.value is None else f"{code.number():.0f}"


def _values(by_result: Sequence[_Runs], status: NDArray[np.uint8]) -> dict[Indicator, Floats]:
    """The metrics that every successful run has."""
    values = {
        one: np.concatenate([runs.values[one] for runs in by_result]) for one in by_result[0].values
    }
    known = {one: ~np.isnan(column) for one, column in values.items()}
    return {
        one: values[one] for one in values if known[one].any() and known[one][status == OK].all()
    }


def _name(result: JsonNode) -> str:
    return result["name" if result.has("name") else "command"].text()


def _parameters(result: JsonNode) -> Parameters:
    if result.has("parameter"):  # old versions had one, and kept no name for it
        return {"parameter": result["parameter"].text()}
    given = result["parameters"]
    return {
        name: (given[name]["value"] if given[name].has("value") else given[name]).text()
        for name in sorted(given.table())
    }


def _commands(commands: Sequence[str], parameters: Sequence[Parameters]) -> list[str]:
    """Each result's command with its placeholders back in, so that it is one level throughout.

    hyperfine runs the commands in one order at every setting of the parameters. A result without
    parameters, such as that of --reference, is no part of a scan.
    """
    positions = occurrences([tuple(given.items()) for given in parameters])
    scanned: dict[int, list[tuple[str, Parameters]]] = {}
    for position, command, given in zip(positions, commands, parameters, strict=True):
        if given:
            scanned.setdefault(position, []).append((command, given))
    templates = {position: _template(uses) for position, uses in scanned.items()}
    if len(templates) == 1 and not templates[1]:
        templates[1] = EMPTY if all(parameters) else "scan"
    names = [
        (given and templates[position]) or command
        for position, command, given in zip(positions, commands, parameters, strict=True)
    ]
    # A command may be measured against itself, and the two are still rivals.
    return kept_apart(names, parameters)


def _template(uses: Sequence[tuple[str, Parameters]]) -> str | None:
    """The template of these commands. Several are tried, as 1 is twice in `gzip -1 file1`."""
    candidates = [uses[0][0]]
    for command, given in (*uses[:10], *uses[-10:]):
        candidates.append(_swapped(command, {v: f"{{{name}}}" for name, v in given.items() if v}))
    for template in candidates:
        filled = (
            _swapped(template, {f"{{{n}}}": v for n, v in given.items()}) for _, given in uses
        )
        if all(text.strip() == command for text, (command, _) in zip(filled, uses, strict=True)):
            return template
    return None


def _swapped(text: str, changes: Mapping[str, str]) -> str:
    pattern = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(pattern, lambda found: changes[found[0]], text) if changes else text
