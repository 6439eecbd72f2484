"""Known formats that are not read, each with what to export instead."""

import re

from tuiexp.errors import input_error
from tuiexp.importers.result_file import ResultFile

_START_CHARACTERS = 20_000
_ROWS = "Save a CSV file with a row for each trial, such as: benchmark,time_ns."
_CRITERION = (
    "Turn on its feature csv_output, and import the times of single iterations: "
    r"find target/criterion -path '*/new/raw.csv' | xargs -d '\n' awk -F, "
    """'BEGIN {print "benchmark;time_ns"} FNR > 1 {print $1 "/" $2 "/" $3 ";" $6 / $8}' """
    "> times.csv"
)
_GO = (
    "Import its repetitions as a table: go test -bench . -count 10 | "
    'awk \'BEGIN {print "benchmark;time_ns"} $4 == "ns/op" {print $1 ";" $3}\' > times.csv'
)
_BENCHMARK_DOT_NET = (
    "Export with [CsvMeasurementsExporter]. Of that file, keep the rows whose "
    "Measurement_IterationStage is Result, and the columns Target_Method, Params and "
    "Measurement_Value. Rename the last to time_ns."
)
_GOOGLE = "Import its JSON: --benchmark_out=FILE.json --benchmark_repetitions=10."
_JMH = "Run JMH with -rf json, and import that file."
_OTHERS = (
    # What shows the format, what the file is, and what to do.
    (
        r'\A"?group"?.+"?iteration_count',
        "Criterion's raw.csv, whose times are totals over many iterations",
        _CRITERION,
    ),
    (
        r'"point_estimate"|"sampling_mode"|"reason": ?"benchmark-complete"',
        "Criterion's JSON",
        _CRITERION,
    ),
    (
        r"time: +\[[\d.]+ \S?s [\d.]+ \S?s [\d.]+ \S?s\]",
        "Criterion's output, with only summaries",
        _CRITERION,
    ),
    (
        r"^test .* bench: +[\d,.]+ \S+/iter",
        "the output of cargo bench, with only summaries",
        f"Measure with Criterion. {_CRITERION}",
    ),
    (r'^Benchmark\S*\s+\d+\s+[\d.]+ ns/op|^\{.*"Action": ?"', "the output of Go's benchmarks", _GO),
    (
        r'"HostEnvironmentInfo"|Measurement_IterationMode|\bMethod\b.*\bMean\b.*\bError\b.*\bStdDev\b',
        "a report of BenchmarkDotNet",
        _BENCHMARK_DOT_NET,
    ),
    (
        r"^name.iterations.real_time.cpu_time",
        "Google Benchmark's CSV, which mixes trials with summaries",
        _GOOGLE,
    ),
    (r"^Benchmark +Time +CPU +Iterations", "Google Benchmark's printed table", _GOOGLE),
    (r"Score Error \(|^Benchmark .*Mode +Cnt +Score", "JMH's table, which holds only means", _JMH),
    (
        r"^ +Time \(mean ± σ\):",
        "hyperfine's printed output",
        "Run it with --export-json FILE, and import that file.",
    ),
    (r"is a Catch2? v[\d.]+ host application", "Catch2's output, with only summaries", _ROWS),
    (r'"commit_hash".*"env_name"|"result_columns"', "a result file of asv", _ROWS),
    (
        r"\A\s*<\?xml[^>]*>\s*<!DOCTYPE result ",
        "BenchExec's XML",
        "Run table-generator --format csv on it, keep one line of headings, and import that file.",
    ),
    (r"\A\s*<(\?xml|!DOCTYPE|html)", "XML or HTML", _ROWS),
)


def refuse_other_format(file: ResultFile) -> None:
    start = file.text[:_START_CHARACTERS]
    for pattern, name, remedy in _OTHERS:
        if re.search(pattern, start, re.MULTILINE):
            raise input_error(
                str(file.path), f"this is {name}, and tuiexp does not read that", remedy
            )
