import resource
import subprocess
from pathlib import Path

import pytest
from support import TUIEXP, csv_rows

from tuiexp import resources

GB = 10**9
VERSION_2 = {
    "job/cpu.max": "250000 100000",
    "job/step/cpu.max": "max 100000",
    "job/memory.max": GB,
    "job/memory.current": GB * 9 // 10,
    "job/memory.stat": f"anon {GB * 6 // 10}\ninactive_file {GB * 3 // 10}",
    "job/step/memory.max": "max",
}
VERSION_1_IN_A_CONTAINER = {
    "cpu/cpu.cfs_quota_us": 250000,
    "cpu/cpu.cfs_period_us": 100000,
    "cpu/job/cpu.cfs_quota_us": -1,
    "cpu/job/cpu.cfs_period_us": 100000,
    "memory/memory.limit_in_bytes": GB,
    "memory/memory.usage_in_bytes": GB * 9 // 10,
    "memory/memory.stat": f"total_active_file {GB * 3 // 10}",
}


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", VERSION_2),
        ("4:memory:/job/step\n2:cpu,cpuacct:/job/step\n0::/", VERSION_1_IN_A_CONTAINER),
    ],
)
def test_cores_and_memory_stay_within_the_cgroups_limits(monkeypatch, membership, files):
    for name, text in {**files, "membership": membership}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{text}\n")
    monkeypatch.setattr(resources, "CGROUPS", Path())
    monkeypatch.setattr(resources, "MEMBERSHIP", Path("membership"))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(256)))
    assert (resources.usable_cores(), resources.free_memory()) == (3, GB * 4 // 10)


@pytest.mark.parametrize(
    ("hard", "workers", "soft"), [(1024, range(100, 193), 1024), (9999, [256], 1345)]
)
def test_the_limit_on_open_files_is_raised_or_else_caps_the_pool(monkeypatch, hard, workers, soft):
    limits = [(1024, hard)]
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, new: limits.append(new))
    assert resources.allow_open_files(256, 5) in workers
    assert limits[-1][0] >= soft


def test_more_jobs_than_open_files_allow_still_run_with_one_blas_thread_each(monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    Path("d.toml").write_text(
        'command = "sh -c \'echo v=$OPENBLAS_NUM_THREADS\'"\nindicators = ["v"]\ntrials = 50'
    )
    subprocess.run(
        ["prlimit", "--nofile=80", *TUIEXP, "run", "d.toml", "--out", "r", "--jobs", "50"],
        capture_output=True,
        check=True,
    )
    assert [row["v"] for row in csv_rows("r/trials.csv")] == ["1"] * 50
