"""The JSON of JMH. Iterations cluster by the JVM that ran them, so a fork is one trial."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from tuiexp.design.indicator import WALL_TIME, Indicator
from tuiexp.importers.factor_columns import benchmark_factors
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import SECONDS_IN, Measurements, chosen_indicators
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile
from tuiexp.stats.estimate import Floats

_TIME = replace(WALL_TIME, help="elapsed time of one operation, averaged over a fork")
_THROUGHPUT = Indicator("throughput", "ops/s", "averaged over a fork", "rate", "higher")
_ALLOCATED = Indicator("allocated", "B", "memory allocated by one operation", better="lower")
_VERSIONS = ("jmhVersion", "jdkVersion", "vmName", "vmVersion")
_ALLOCATION_METRICS = ("gc.alloc.rate.norm", "·gc.alloc.rate.norm")


def recognises(file: ResultFile) -> bool:
    return file.json.first_has("primaryMetric")


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    entries = file.json.entries()
    scores = [_scores(entry["primaryMetric"]) for entry in entries]
    forks = [len(values) for _, values in scores]
    notes = ["A trial is the mean of one fork's iterations, without its warm-ups."]
    if len({indicator for indicator, _ in scores}) > 1:
        notes.append("The file mixes modes, so throughputs are turned into times per operation.")
        scores = [
            (_TIME, _threads(entry) / values if indicator == _THROUGHPUT else values)
            for entry, (indicator, values) in zip(entries, scores, strict=True)
        ]
    values = {scores[0][0]: np.concatenate([each for _, each in scores])}
    allocated = list(map(_allocated, entries))
    if list(map(len, allocated)) == forks:
        values[_ALLOCATED] = np.concatenate(allocated)
    if min(forks) == 1:
        notes.append("One fork gives no interval. Run JMH with -f 5 or more.")
    entry_of = np.repeat(np.arange(len(entries)), forks)
    machine = {key: value for key, value in entries[0].facts().items() if key in _VERSIONS}
    return Measurements(
        benchmark_factors(_names(entries), _parameters(entries), entry_of),
        chosen_indicators(values, options.indicators),
        np.zeros(len(entry_of), np.uint8),
        notes=notes,
        is_suite=True,
        environment={"machine": machine},
    )


def _scores(metric: JsonNode) -> tuple[Indicator, Floats]:
    """Each fork's mean, in seconds per operation or operations per second."""
    unit = metric["scoreUnit"].text()
    above, _, below = unit.partition("/")
    if above in SECONDS_IN and below in ("op", ""):
        return _TIME, _fork_means(metric) * SECONDS_IN[above]
    if above == "ops" and below in SECONDS_IN:
        if not (means := _fork_means(metric)).all():
            raise metric.problem("a fork completed no operation", "Run longer iterations.")
        return _THROUGHPUT, means / SECONDS_IN[below]
    raise metric["scoreUnit"].problem(f"'{unit}' is not a unit such as ms/op or ops/s")


def _fork_means(metric: JsonNode) -> Floats:
    if metric.has("rawDataHistogram"):  # sample mode: pairs of a time and how often it was seen
        means = []
        for fork in metric["rawDataHistogram"].entries():
            bins = [one for iteration in fork.entries() for one in iteration.entries()]
            pairs = [one.numbers() for one in bins]
            if {*map(len, pairs)} != {2} or min(count for _, count in pairs) <= 0:
                raise fork.problem("these are not pairs of a value and its count")
            means.append(fmean([value for value, _ in pairs], [count for _, count in pairs]))
        return np.array(means)
    if not metric["rawData"].value:
        raise metric.only_summaries("forks", "Import the file as JMH's -rf json wrote it.")
    forks = metric["rawData"].entries()
    return np.array([fmean(fork.numbers()) for fork in forks])


def _allocated(entry: JsonNode) -> Floats:
    """Each fork's bytes per operation, if it ran with `-prof gc`."""
    metrics = entry["secondaryMetrics"]
    name = next(filter(metrics.has, _ALLOCATION_METRICS), None)
    usable = name and type(metrics[name]["score"].value) in (int, float)  # JMH writes "NaN"
    return _fork_means(metrics[name]) if name and usable else np.empty(0)


def _threads(entry: JsonNode) -> int:
    return int(entry["threads"].number()) if entry.has("threads") else 1


def _names(entries: Sequence[JsonNode]) -> list[str]:
    """The benchmarks' names, without the Java package that they all share."""
    names = [entry["benchmark"].text() for entry in entries]
    packages = {name.rsplit(".", 2)[0] if name.count(".") > 1 else "" for name in names}
    shared = f"{packages.pop()}." if len(packages) == 1 else ""
    return [name.removeprefix(shared) for name in names]


def _parameters(entries: Sequence[JsonNode]) -> list[dict[str, str]]:
    """Each entry's @Param values, and those of its settings that vary within the file."""
    parameters = [entry["params"].texts() for entry in entries]
    for key in ("mode", "threads", "jdkVersion"):
        settings = [entry[key].text() if entry.has(key) else "" for entry in entries]
        if len(set(settings)) > 1:
            for given, setting in zip(parameters, settings, strict=True):
                given[f"jmh_{key}" if key in given else key] = setting
    return parameters
