"""The JSON of pytest-benchmark. A round is one trial."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiexp.comparison.rows import ORDER
from tuiexp.design.indicator import WALL_TIME
from tuiexp.importers.factor_columns import benchmark_factors
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import (
    IN_BLOCKS,
    Measurements,
    chosen_indicators,
)
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile

_TIME = replace(WALL_TIME, help="elapsed time of one call, averaged over a round")


def recognises(file: ResultFile) -> bool:
    return file.json.has("benchmarks") and file.json["benchmarks"].first_has("stats")


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    entries = file.json["benchmarks"].entries()
    times = list(map(_times, entries))
    entry_of = np.repeat(np.arange(len(entries)), list(map(len, times)))
    return Measurements(
        benchmark_factors(_names(entries), list(map(_parameters, entries)), entry_of),
        chosen_indicators({_TIME: np.concatenate(times)}, options.indicators),
        np.zeros(len(entry_of), np.uint8),
        extras={ORDER: np.arange(1.0, len(entry_of) + 1)},
        notes=[IN_BLOCKS.format(tool="pytest-benchmark", each="test")] if len(entries) > 1 else [],
        is_suite=True,
        environment={"machine": file.json["machine_info"].facts(node="host")},
    )


def _times(entry: JsonNode) -> list[float]:
    if not entry["stats"].has("data"):
        remedy = "Run pytest with --benchmark-json=FILE, or add --benchmark-save-data."
        raise entry["stats"].only_summaries("rounds", remedy)
    return entry["stats"]["data"].numbers()


def _split(node: JsonNode) -> tuple[str, str]:
    """A name such as test_sort[100-heap], as the test's name and pytest's id for its parameters."""
    name, bracket, case = node.text().partition("[")
    return (name, case[:-1]) if case.endswith("]") else (name + bracket + case, "")


def _names(entries: Sequence[JsonNode]) -> list[str]:
    """The tests' names without their parameters, and with their files where two share a name."""
    short = [_split(entry["name"])[0] for entry in entries]
    full = [
        _split(entry["fullname"])[0] if entry.has("fullname") else name
        for entry, name in zip(entries, short, strict=True)
    ]
    return short if len(set(short)) == len(set(full)) else full


def _parameters(entry: JsonNode) -> dict[str, str]:
    """The test's parameters. Functions and data have no short text, so pytest's id names them."""
    values = entry["params"].table()
    case = _split(entry["name"])[1]
    opaque = [name for name, value in values.items() if not _is_plain(value)]
    plain = {name: value for name, value in values.items() if name not in opaque}
    parameters = replace(entry["params"], value=plain).texts()
    if opaque or (case and not values):
        parameters[opaque[0] if len(opaque) == 1 else "case"] = _unexplained(case, values)
    return parameters


def _unexplained(case: str, values: dict[str, object]) -> str:
    """pytest's id without the plain values in it. Those may hold the hyphens that join them."""
    spelled = [
        re.escape(str(value).encode("unicode_escape").decode()) if _is_plain(value) else None
        for value in values.values()
    ]
    # Neighbours without a plain value are one part, as nothing shows where the first ends.
    parts = [part for place, part in enumerate(spelled) if part or not place or spelled[place - 1]]
    if found := re.fullmatch("-".join("(.+)" if part is None else part for part in parts), case):
        return "-".join(found.groups())
    for part in sorted(filter(None, spelled), key=len, reverse=True):  # an id that the test chose
        case = re.sub(f"^{part}-|-{part}(?=-|$)", "", case, count=1)
    return case


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= 100 and not value.startswith("UNSERIALIZABLE[")
    return value is None or isinstance(value, int | float)
