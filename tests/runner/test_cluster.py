"""Runs on a Dask cluster."""

import os
import signal
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from dask_cluster import Cluster
from support import TUIEXP, csv_rows, run_design, sorted_lines, tuiexp, wait_for

from tuiexp.runner.cluster.bundle import pack, require_same, unpack
from tuiexp.runner.preflight import check_design
from tuiexp.store.folder import Run
from tuiexp.store.state import send_request

pytest.importorskip("distributed")

CODE = """
from time import sleep
from helper import scaled

def trial(rng, n, pause=0.004):
    sleep(pause)
    return scaled(rng.random(), n)
"""
DESIGN = """
program = "code.py:trial"
indicators = ["value"]
trials = 250
seed = 5
[factors]
n = [1, 2, 3]
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster():
    Path("helper.py").write_text("def scaled(x, n):\n    return x * n\n")
    Path("code.py").write_text(CODE)
    Path("design.toml").write_text(DESIGN)
    with closing(Cluster()) as started:
        yield started


def start(cluster, *arguments):
    command = [*TUIEXP, *arguments, "--scheduler", cluster.address]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_every_kind_of_program_gives_the_local_rows_even_if_a_worker_is_killed(cluster):
    doomed, spared = cluster.worker(), cluster.worker()
    local = run_design(f"{DESIGN}[fixed]\npause = 0")

    runner = start(cluster, "run", "design.toml", "--out", "far")
    wait_for(lambda: (state := Run(Path("far")).state()).workers == 2 and state.done)
    connections = psutil.Process(runner.pid).net_connections()
    doomed.kill()
    assert runner.wait(60) == 0, runner.stderr.read()
    assert connections and all(c.status != psutil.CONN_LISTEN for c in connections)
    assert sorted_lines("far") == sorted_lines(local.path)
    wait_for(lambda: not psutil.Process(spared.pid).children())

    built_in = 'program = "list-search"\nindicators = ["list_cost"]\ntrials = 500\nseed = 1'
    command = 'command = "echo x={seed}"\nindicators = ["x"]\nseed = 1'
    for design in (built_in, command):
        far = run_design(design, scheduler=cluster.address)
        assert sorted_lines(far.path) == sorted_lines(run_design(design).path)

    timed = 'command = "echo y={k}"\nindicators = ["wall_time"]\n[factors]\nk = [1, 2, 3]'
    far = run_design(f'trials = 5\n{timed}\n[trace]\ny = "y"', scheduler=cluster.address)
    points = csv_rows(far.path / "traces.csv")
    assert len(points) == 15 and all(point["y"] == point["k"] for point in points)
    assert {row["host"] for row in csv_rows(far.path / "trials.csv")} == {os.uname().nodename}
    assert far.environment()["hosts"][os.uname().nodename]["versions"]["numpy"]
    refused = tuiexp("resume", far.path, "--trials", 30)
    assert refused.returncode == 2 and "measured on a cluster" in refused.stderr


def test_a_result_that_dies_with_its_worker_is_made_again_elsewhere(cluster):
    Path("mortal.py").write_text(
        "import os\n"
        "def dask_setup(worker):\n"
        "    send = worker.handlers['get_data']\n"
        "    async def get_data(comm, keys, **rest):\n"
        "        if any(key.startswith('run') for key in keys):\n"
        "            os._exit(1)\n"
        "        return await send(comm, keys=keys, **rest)\n"
        "    worker.handlers['get_data'] = get_data\n"
    )
    mortal = cluster.worker(DASK_DISTRIBUTED__WORKER__PRELOAD="['mortal.py']")
    runner = start(cluster, "run", "design.toml", "--set", "trials=5", "--out", "far")
    assert mortal.wait(60) == 1
    cluster.worker()
    assert runner.wait(45) == 0, runner.stderr.read()
    assert len(sorted_lines("far")) == 16


def test_under_a_nanny_trials_have_the_local_settings_and_a_restarted_worker_rejoins(cluster):
    Path("settings.py").write_text(
        "import os, time\n"
        "def trial(rng):\n"
        "    time.sleep(0.02)\n"
        "    first = next(iter({str(i) for i in range(1000)}))\n"
        "    omp, trim = (os.getenv(n, 0) for n in ('OMP_NUM_THREADS', 'MALLOC_TRIM_THRESHOLD_'))\n"
        "    return {'first': int(first), 'omp': int(omp), 'trim': int(trim), 'x': rng.random()}\n"
    )
    design = 'program = "settings.py:trial"\nindicators = ["first", "omp", "trim", "x"]\n'
    Path("design.toml").write_text(design := design + "trials = 150\nseed = 1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    nanny = psutil.Process(cluster.worker("--nthreads", 3, "--worker-port", port).pid)
    runner = start(cluster, "run", "design.toml", "--out", "far")
    wait_for(lambda: Run(Path("far")).state().done)
    send_request(Path("far"), "pause")  # so that its threads are idle, and don't all notice
    wait_for(lambda: Run(Path("far")).state().status == "paused")
    [worker] = [child for child in nanny.children() if child.children()]
    worker.kill()
    send_request(Path("far"), "go")
    local = run_design(design, jobs=2)
    assert runner.wait(90) == 0, runner.stderr.read()
    assert sorted_lines("far") == sorted_lines(local.path)
    assert csv_rows("far/trials.csv")[0]["trim"] == "0"


def test_a_stopped_scheduler_leaves_a_clear_error_and_a_resumable_run(cluster):
    cluster.worker()
    during = start(cluster, "run", "design.toml", "--out", "during")
    wait_for(lambda: Run(Path("during")).state().done)
    cluster.scheduler.send_signal(signal.SIGSTOP)
    before = start(cluster, "run", "design.toml", "--out", "before")
    local = run_design(f"{DESIGN}[fixed]\npause = 0")
    for runner in (during, before):
        assert runner.wait(30) == 1
        message = runner.stderr.read()
        assert "does not answer" in message and "Traceback" not in message, message
    assert tuiexp("resume", "during").returncode == 0
    assert sorted_lines("during") == sorted_lines(local.path)
    assert Run(Path("before")).state().status == "failed"


def test_a_worker_with_another_version_is_refused(cluster):
    other = Path("other/llvmlite-0.1.dist-info")
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: llvmlite\nVersion: 0.1\n")
    cluster.worker(PYTHONPATH=str(other.parent.resolve()))
    state = run_design(DESIGN, scheduler=cluster.address).state()
    assert (state.status, state.done) == ("failed", 0)
    assert "has llvmlite 0.1" in state.message


def test_source_and_inputs_travel_to_a_machine_without_them(tmp_path):
    home = tmp_path / "home"
    (home / "data").mkdir(parents=True)
    files = {"code.py": "import helper\ndef f(file): ...", "helper.py": "", "data/in.txt": "7"}
    for name, text in files.items():
        (home / name).write_text(text)
    document = {"program": "code.py:f", "indicators": ["x"], "fixed": {"file": "data/in.txt"}}
    found = check_design(document, home)
    bundle = pack(found.design, found.points, found.require_valid())
    assert unpack(bundle, tmp_path / "unused").directory == home
    home.rename(tmp_path / "gone")
    moved = unpack(bundle, tmp_path / "scratch")
    require_same(bundle, moved, "far")
    assert {name: (moved.directory / name).read_text() for name in files} == files


def test_workers_that_replace_one_scratch_file_are_refused(cluster):
    cluster.worker(), cluster.worker()
    design = """
        command = "echo v={k} >FILE; sleep 0.05; cat FILE"
        shell = true
        indicators = ["v"]
        factors.k = [1, 2]
    """
    shared = run_design(
        "trials = 400\n" + design.replace("FILE", "scratch"), scheduler=cluster.address, jobs=None
    )
    assert shared.state().status == "failed" and "replace" in shared.state().message
    assert shared.state().done == 0
    apart = run_design(
        design.replace("FILE", "scratch-{k}-{trial}"), scheduler=cluster.address, jobs=None
    )
    rows = csv_rows(apart.path / "trials.csv")
    assert len(rows) == 50 and all(row["v"] == row["k"] for row in rows)
