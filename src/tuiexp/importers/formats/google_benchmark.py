"""The JSON of Google Benchmark. A repetition is one trial."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator, infer_indicator
from tuiexp.design.model import Value
from tuiexp.design.status import FAILED, OK
from tuiexp.importers.factor_columns import ABSENT, FactorColumn, as_numbers, column_of, occurrences
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import (
    SECONDS_IN,
    Measurements,
    chosen_indicators,
    combinations,
)
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile
from tuiexp.stats.estimate import Floats

_RATES = {"bytes_per_second": "B/s", "items_per_second": "items/s"}
_NO_COUNTERS = (
    *("family_index", "per_family_instance_index", "repetitions", "repetition_index"),
    *("threads", "iterations", "real_time", "cpu_time"),
)
_MOST_COUNTERS = 100
_OLD_AGGREGATE = re.compile(r"_(mean|median|stddev|cv|BigO|RMS)$")
_SETTING = re.compile(
    r"(min_time|min_warmup_time|iterations|repeats):.*|(real|manual|process)_time"
)
_ARGUMENT = re.compile(r"(?:([^:<>\"]+):)?(-?[0-9]{1,18})")
_PART = re.compile(r'(?:"[^"]*"|[^/])+')


def recognises(file: ResultFile) -> bool:
    return file.json.has("benchmarks") and (
        file.json.has("context") or file.json["benchmarks"].first_has("real_time")
    )


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    export = file.json
    entries = export["benchmarks"].entries()
    runs = [entry for entry in entries if not (_is_aggregate(entry) or entry["skipped"].value)]
    if not runs:
        remedy = "Run it again with --benchmark_out=FILE and no option for aggregates only."
        raise export.only_summaries("repetitions", remedy)
    status = np.array([FAILED if run["error_occurred"].value else OK for run in runs], np.uint8)
    notes = _omissions(entries, runs)
    values = {
        replace(WALL_TIME, help="elapsed time of one iteration"): _seconds(runs, "real_time"),
        replace(CPU_TIME, help="processor time of one iteration"): _seconds(runs, "cpu_time"),
        **_counters(runs),
    }
    wanted = [WALL_TIME.name if word == "real_time" else word for word in options.indicators]
    factors = _factors(_distinct_names(runs))
    if combinations(list(factors.values()), len(runs)).max() + 1 == len(runs):
        notes.append("Each benchmark ran once. Intervals need --benchmark_repetitions=10 or so.")
    errors = {
        row: run["error_message"].text() for row, run in enumerate(runs) if run.has("error_message")
    }
    return Measurements(
        factors,
        chosen_indicators(values, wanted),
        status,
        messages=errors,
        notes=notes,
        is_suite=True,
        environment={"machine": _machine(export["context"])},
    )


def _is_aggregate(entry: JsonNode) -> bool:
    if entry.has("run_type"):
        return entry["run_type"].text().casefold() == "aggregate"
    return bool(_OLD_AGGREGATE.search(entry["name"].text()))


def _name(entry: JsonNode) -> str:
    return entry["run_name" if entry.has("run_name") else "name"].text()


def _distinct_names(runs: Sequence[JsonNode]) -> list[str]:
    """Each repetition's name. Two benchmarks may share one, and the second becomes "BM_x (2)"."""
    names = [_name(run) for run in runs]
    if all(run.has("family_index") for run in runs):
        families = [run["family_index"].number() for run in runs]
        pairs = sorted(set(zip(families, names, strict=True)))
        copy_of: dict[float, int] = {}
        for (family, _), copy in zip(pairs, occurrences([name for _, name in pairs]), strict=True):
            copy_of[family] = max(copy, copy_of.get(family, 1))
        copies = [copy_of[family] for family in families]
    elif all(run.has("repetition_index") for run in runs):  # it starts again in the second
        copies = occurrences([(_name(run), run["repetition_index"].text()) for run in runs])
    else:
        return names
    return [
        name if copy == 1 else re.sub("(?=/)|$", f" ({copy})", name, count=1)
        for name, copy in zip(names, copies, strict=True)
    ]


def _omissions(entries: Sequence[JsonNode], runs: Sequence[JsonNode]) -> list[str]:
    failed = (run for run in runs if run["error_occurred"].value)
    notes = sorted({f"{_name(run)} failed: {run['error_message'].value}" for run in failed})[:10]
    # A fit of complexity is named after a whole family, and has no repetitions of its own.
    expected = (e for e in entries if e["aggregate_name"].value == "mean" or e["skipped"].value)
    if lacking := sorted(set(map(_name, expected)) - set(map(_name, runs))):
        notes.append(f"Left out, being skipped or only summarised: {', '.join(lacking)}.")
    return notes


def _seconds(runs: Sequence[JsonNode], key: str) -> Floats:
    seconds = np.full(len(runs), np.nan)
    for row, run in enumerate(runs):
        if not run["error_occurred"].value:
            unit = run["time_unit"].scale(SECONDS_IN) if run.has("time_unit") else SECONDS_IN["ns"]
            seconds[row] = run[key].number() * unit
    return seconds


def _counters(runs: Sequence[JsonNode]) -> dict[Indicator, Floats]:
    """The counters that any repetition reports. They are NaN in the others."""
    reported = list(map(_own_counters, runs))
    counters = list(dict.fromkeys(one for own in reported for one in own))[:_MOST_COUNTERS]
    return {one: np.array([own.get(one, np.nan) for own in reported]) for one in counters}


def _own_counters(run: JsonNode) -> dict[Indicator, float]:
    return {
        infer_indicator(name, _RATES.get(name, "")): float(value)
        for name, value in sorted(run.facts().items())
        if type(value) in (int, float) and name not in _NO_COUNTERS
    }


def _factors(names: Sequence[str]) -> dict[str, FactorColumn]:
    """The parts of names: BM_sort/random/1024/threads:2 has a case, an argument and threads."""
    distinct = list(dict.fromkeys(names))
    parts = [_parts(name, settings=False) for name in distinct]
    if len({str(part) for part in parts}) < len(parts):
        parts = [_parts(name, settings=True) for name in distinct]
    if len({str(part) for part in parts}) < len(parts):
        parts = [([name], {}) for name in distinct]
    levels: dict[str, Sequence[Value]] = {"benchmark": ["/".join(words) for words, _ in parts]}
    if all(len(words) > 1 for words, _ in parts):
        levels["benchmark"] = [words[0] for words, _ in parts]
        cases = ["/".join(words[1:]) for words, _ in parts]
        levels["case"] = as_numbers(cases) or cases
    keys = list(dict.fromkeys(key for _, arguments in parts for key in arguments))
    for key in keys:
        heading = "arg" if key == "arg1" and "arg2" not in keys else key
        absent: Value = 1 if key == "threads" else ABSENT
        heading = f"arg_{heading}" if heading in levels else heading
        levels[heading] = [arguments.get(key, absent) for _, arguments in parts]
    place = {name: code for code, name in enumerate(distinct)}
    codes = np.array([place[name] for name in names], np.int64)
    return {heading: column_of(values, codes) for heading, values in levels.items()}


def _parts(name: str, *, settings: bool) -> tuple[list[str], dict[str, Value]]:
    """A name's words and arguments. `settings` such as min_time:2 may count as words."""
    first, *rest = _PART.findall(name) or [name]
    words: list[str] = [first]
    arguments: dict[str, Value] = {}
    for part in rest:
        if _SETTING.fullmatch(part):
            words += [part] if settings else []
        elif (found := _ARGUMENT.fullmatch(part)) and found[1] not in arguments:
            arguments[found[1] or f"arg{len(arguments) + 1}"] = int(found[2])
        else:
            words.append(part.strip('"') or part)
    return words, arguments


def _machine(context: JsonNode) -> dict[str, object]:
    facts: dict[str, object] = context.facts(
        host_name="host", num_cpus="threads", mhz_per_cpu="mhz"
    )
    if isinstance(loads := context["load_avg"].value, list):
        facts["load"] = [load for load in loads if type(load) in (int, float)]
    if context["caches"].value:
        facts["caches"] = {
            f"L{cache['level'].text()} {cache['type'].text().lower()}": (
                f"{cache['size'].number() / 1024:.0f}K"
            )
            for cache in context["caches"].entries()
        }
    return facts
