import errno
import math
import mmap
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tuiexp.errors import RunError
from tuiexp.harness import counters
from tuiexp.harness.counters import Counters, scaled_count, why_unavailable

PAGES = 3000
needs_page_faults = pytest.mark.skipif(
    bool(why_unavailable("page_faults")), reason=why_unavailable("page_faults")
)


def touch_pages():
    with mmap.mmap(-1, PAGES * mmap.PAGESIZE) as memory:
        memory[:: mmap.PAGESIZE] = bytes(PAGES)


@needs_page_faults
def test_page_faults_are_those_of_every_thread_and_child_between_start_and_stop():
    with ThreadPoolExecutor(1) as older_thread:
        older_thread.submit(int).result()
        with closing(Counters(["page_faults"])) as counting:
            touch_pages()
            counting.start()
            touch_pages()
            older_thread.submit(touch_pages).result()
            assert counting.stop()["page_faults"] == pytest.approx(2 * PAGES, abs=300)

            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
            counting.start()
            subprocess.run([sys.executable, "-c", "pass"], check=True)
            counted = counting.stop()["page_faults"]
            kernel = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before
            assert counted == pytest.approx(kernel, rel=0.25)


def test_a_counter_that_took_turns_is_scaled_and_one_that_never_ran_has_no_value():
    assert [scaled_count(7, 10, 10), scaled_count(7, 30, 10), scaled_count(0, 0, 0)] == [7, 21, 0]
    assert math.isnan(scaled_count(0, 10, 0))


@pytest.mark.parametrize(
    ("code", "paranoid", "said"),
    [
        (errno.ENOENT, "2", "no such hardware counter"),
        (errno.EACCES, "4", "perf_event_paranoid is 4"),
        (errno.EPERM, "2", "PERFMON"),
    ],
)
def test_a_refusal_is_explained(monkeypatch, tmp_path, code, paranoid, said):
    def refuse(*_):
        raise OSError(code, "refused")

    (tmp_path / "paranoid").write_text(paranoid)
    monkeypatch.setattr(counters, "_PARANOID", tmp_path / "paranoid")
    monkeypatch.setattr(counters, "_open_event", refuse)
    with pytest.raises(RunError, match=f"'cycles' can't be counted: .*{said}"):
        Counters(["cycles"])
