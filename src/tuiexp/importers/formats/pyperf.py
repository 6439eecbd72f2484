"""The JSON of pyperf and pyperformance. Values cluster by process, so a process is one trial."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from tuiexp.design.indicator import WALL_TIME, Indicator
from tuiexp.importers.factor_columns import column_of
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import Measurements, chosen_indicators
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile

_INDICATORS = {
    "second": replace(WALL_TIME, help="elapsed time of one loop, averaged over a process"),
    "byte": Indicator("memory", "B", "peak memory, averaged over a process", better="lower"),
    "integer": Indicator("value", help="the benchmark's value, averaged over a process"),
}
_MACHINE = {
    "hostname": "host",
    "cpu_model_name": "cpu",
    "cpu_count": "threads",
    "platform": "system",
}


def recognises(file: ResultFile) -> bool:
    return file.json.has("benchmarks") and file.json["benchmarks"].first_has("runs")


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    export = file.json
    names: list[str] = []
    means, described = [], []
    for benchmark in export["benchmarks"].entries():
        metadata = export["metadata"].facts(**_MACHINE) | benchmark["metadata"].facts(**_MACHINE)
        described.append(metadata)
        # A run that only calibrates the number of loops has warm-ups and no values.
        found = [_values(run) for run in benchmark["runs"].entries()]
        if not any(found):
            raise benchmark.problem("this benchmark has only warm-ups", "Run it to its end.")
        means += [fmean(values) for values in found if values]
        name = str(metadata.get("name") or f"benchmark {len(described)}").strip()
        names += [name] * (len(means) - len(names))
    units = sorted({str(metadata.get("unit", "second")) for metadata in described})
    if len(units) > 1 or units[0] not in _INDICATORS:
        remedy = "Import a file whose benchmarks are all in one of second, byte and integer."
        raise export.problem(f"the values are in {' and '.join(units)}", remedy)
    shared = {k: v for k, v in described[0].items() if all(m.get(k) == v for m in described)}
    return Measurements(
        {"benchmark": column_of(names)},
        chosen_indicators({_INDICATORS[units[0]]: np.array(means)}, options.indicators),
        np.zeros(len(means), np.uint8),
        notes=["A trial is the mean of one process's values, without its warm-ups."],
        environment={"machine": shared},
    )


def _values(run: JsonNode) -> list[float]:
    values = run["samples" if run.has("samples") else "values"]  # their name in old files
    return values.numbers() if values.value else []
