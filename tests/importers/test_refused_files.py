"""Files of other tools, and files that are too large."""

import gzip
import re
import subprocess
import tracemalloc
from pathlib import Path

import pytest

import tuiexp
from tuiexp.errors import InputError

GO = "goos: linux\nBenchmarkSort/a,b-8   \t 5000\t 325.5 ns/op\n"
GO += "BenchmarkSort/a,b-8 \t 5000\t 330 ns/op\nPASS\n"
RAW = "group,function,value,throughput_num,throughput_type,sample_measured_value,unit,"
RAW += "iteration_count\nsort,heap,,,,3255,ns,10\nsort,heap,,,,6600,ns,20\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GO, "Go's benchmarks.*go test -bench"),
        (RAW, "Criterion's raw.csv"),
        ('{"sampling_mode":"Linear","iters":[1.0],"times":[5.0]}', "Criterion's JSON.*csv_output"),
        ('{"mean":{"point_estimate":1.5}}', "Criterion's JSON"),
        ("sort   time:   [1.1 µs 1.2 µs 1.3 µs]", "Criterion's output"),
        ('{"Title":"a","HostEnvironmentInfo":{},"Benchmarks":[]}', "CsvMeasurementsExporter"),
        ("Method;Job;Mean;Error;StdDev\nSort;Default;1.5 ns;0.1 ns;0.1 ns", "BenchmarkDotNet"),
        ("name,iterations,real_time,cpu_time,time_unit\nf,1,2,3,ns", "--benchmark_out"),
    ],
)
def test_a_known_format_says_what_to_export(imported, text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


@pytest.mark.parametrize("text", [GO, RAW])
def test_the_advice_works(imported, text):
    Path("target/criterion/sort/new").mkdir(parents=True)
    Path("target/criterion/sort/new/raw.csv").write_text(text)
    with pytest.raises(InputError) as refusal:
        imported(text)
    line = re.search(r": ((find|go) .*)", str(refusal.value))[1]
    subprocess.run(re.sub("^go test[^|]*", "cat data.csv", line), shell=True, check=True)
    assert imported(Path("times.csv")).rows.columns["time_ns"].tolist() == [325.5, 330]


def packed(start, filling, megabytes):
    """A small file that unpacks to very much."""
    Path("big.gz").write_bytes(
        gzip.compress(start) + gzip.compress(filling * (10**6 // len(filling))) * megabytes
    )
    return Path("big.gz")


@pytest.mark.parametrize(
    ("start", "filling"),
    [(b"solver,time\n", b"a,1\n"), (b"x\r", b"1\r"), (b'{"results":[', b"{},")],
)
def test_a_highly_compressed_file_is_refused_early(imported, start, filling):
    file = packed(start, filling, 480)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"too large: .* over [\d.]+ [GM]B"):
        imported(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_short_rows_under_a_wide_header_count_in_full(imported):
    with pytest.raises(InputError, match="too large"):
        imported(",".join(f"c{k}" for k in range(900)) + "\n" + "1," * 899 + "1\n" + "1\n" * 10**5)


def test_a_huge_file_is_refused_by_its_size(imported):
    with Path("image.csv").open("wb") as file:
        file.truncate(3 * 2**30)
    with pytest.raises(InputError, match="too large"):
        imported(Path("image.csv"))
    design = {"command": "echo v={k}", "indicators": ["v"], "factors": {"k": [1, 2]}}
    with pytest.raises(InputError, match=r"attributes\.k: .*too large"):
        tuiexp.run({**design, "attributes": {"k": "image.csv"}})
