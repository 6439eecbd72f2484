"""The dot product and the benchmarks on arrays: what they count, and what they check."""

import os

import numpy as np
import pytest
from programs.builtin.harness import agrees, module, run, spoil
from threadpoolctl import threadpool_info

from tuiexp.programs.builtin.machine.parts import PARTS
from tuiexp.programs.builtin.stream import KERNELS


def test_skipping_zeros_does_fewer_operations():
    dense = run("dot", None, 2, n=1000, density=[0.0, 0.1, 1.0])
    assert (dense["operations"] == 2000).all()
    skipping = run("dot", None, 200, algorithm="skip-zeros", n=1000, density=[0.0, 0.1, 1.0])
    assert agrees(skipping["operations"], [0, 200, 2000])
    assert skipping["mflops"] * skipping["cpu_time"] * 1e6 == pytest.approx(skipping["operations"])


@pytest.mark.parametrize("n", [1, 1000, 300_001])
def test_stream_counts_two_or_three_arrays(n):
    ran = run("stream", kernel=[*KERNELS], n=n, repetitions=1)
    assert ran["footprint"].tolist() == [[16 * n, 16 * n, 24 * n, 24 * n]]
    assert ran["bandwidth"] * ran["wall_time"] * 1e9 == pytest.approx(ran["footprint"])


def test_streams_kernels_do_their_arithmetic():
    a, b, c = np.random.default_rng(0).random((3, 101))
    for which, expected in enumerate([b, 3 * b, b + c, b + 3 * c]):
        module("stream").sweep(which, a, b, c, 1)
        assert np.array_equal(a, expected)


def test_stream_reports_its_best_timing_after_the_first(monkeypatch):
    run("stream", n=10)
    times = iter([(1, 1), (5, 5), (3, 3), (4, 4)])
    spoil(monkeypatch, module("stream"), "sweep", lambda *_: next(times))
    assert run("stream", n=2**20, repetitions=3)["wall_time"].item() == 3


@pytest.mark.parametrize(
    ("program", "rate", "work"),
    [
        ("dgemm", "gflops", lambda n: 2 * n**3),
        ("linpack", "gflops", lambda n: 2 / 3 * n**3 + 3 / 2 * n**2),
        ("ptrans", "bandwidth", lambda n: 8 * n**2),
    ],
)
def test_matrix_benchmarks_count_by_their_published_rules(program, rate, work):
    sizes = [1, 2, 3, 65]
    ran = run(program, None, 5, n=sizes)
    assert ran[rate] * ran["wall_time"] * 1e9 == pytest.approx(
        np.tile(work(np.array(sizes)), (5, 1))
    )
    assert (ran["residual"] < 16).all()


@pytest.mark.parametrize("block", [1, 4, 7, 100])
def test_any_tile_transposes(block):
    a, b = np.random.default_rng(0).random((2, 21, 21))
    expected = a.T + b
    module("ptrans").transpose(a, b, block)
    assert np.array_equal(a, expected)


@pytest.mark.parametrize(("program", "call"), [("dgemm", "dgemm"), ("linpack", "dgesv")])
def test_blas_gets_the_threads_asked_for(monkeypatch, program, call):
    seen = []

    def note(*_):
        scipys = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        seen.append({pool["num_threads"] for pool in scipys})

    spoil(monkeypatch, module(program), call, note)
    assert run(program, n=8, threads=[1, 2, 0]).messages == []
    assert seen == [{1}, {2}, {len(os.sched_getaffinity(0))}]


def nudge(array):
    array.flat[-1] += 1e-6


@pytest.mark.parametrize(
    ("program", "call", "damage"),
    [
        ("dot", "multiply", lambda result, *_: (result[0] + 1e-6, *result[1:])),
        ("dot", "multiply", lambda result, *_: (np.nan, *result[1:])),
        ("stream", "sweep", lambda _, which, a, *rest: nudge(a)),
        ("stream", "sweep", lambda _, which, a, *rest: a.put(3, np.nan)),
        ("dgemm", "dgemm", lambda c, *_: nudge(c)),
        ("dgemm", "dgemm", lambda c, *_: c * np.nan),
        ("linpack", "dgesv", lambda result, *_: nudge(result[2])),
        ("ptrans", "transpose", lambda _, a, *rest: nudge(a)),
    ],
)
def test_one_wrong_number_fails_the_trial(monkeypatch, program, call, damage):
    spoil(monkeypatch, module(program), call, damage)
    [message] = run(program, n=100).messages
    assert message.startswith("wrong answer")


SMALL = {"elements": 1000, "order": 30, "scale": 5}


def test_the_profile_has_every_benchmarks_rate():
    for part in PARTS.values():
        module(part.program.name)
    ran = run("machine", **SMALL)
    assert all(ran[name].item() > 0 for name in PARTS)


def test_the_profile_fails_with_a_benchmark_that_it_runs(monkeypatch):
    for part in PARTS.values():
        module(part.program.name)
    spoil(monkeypatch, module("dgemm"), "dgemm", lambda c, *_: nudge(c))
    assert run("machine", ["linpack"], **SMALL).messages == []
    assert "wrong answer" in run("machine", ["linpack", "dgemm"], **SMALL).messages[0]
