"""The formats that can be imported.

Each is a module here with `recognises(file)`, and `read(file, options)`, which returns
`Measurements` or, for a table, a `ResultTable`. To add one, write that module and list it in
`FORMATS`.
"""

from tuiexp.text import listing

FORMATS = {
    "jmh": "JMH",
    "hyperfine": "hyperfine",
    "pyperf": "pyperf",
    "pytest_benchmark": "pytest-benchmark",
    "google_benchmark": "Google Benchmark",
    "arff": "ARFF",
    "csv": "CSV",
}
"""Each format's module and name. The first one that recognises a file reads it."""
KNOWN_FORMATS = f"tuiexp reads the files of {listing(sorted(FORMATS.values(), key=str.lower), 99)}."
