"""Deciding what to reuse of a study of 10,000 instances and 10 rivals, after one rival is fixed."""

import os
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from figures import Figure
from support import inspected

from tuiexp.comparison.rows import Rows
from tuiexp.files import file_hash
from tuiexp.runner.dependencies.record_writer import RecordWriter
from tuiexp.runner.fingerprints import point_records
from tuiexp.runner.launch import queue_new_run
from tuiexp.runner.provenance import Provenance
from tuiexp.runner.reuse import preview_reuse
from tuiexp.store.file_record import Dependency, point_bits
from tuiexp.store.folder import Run
from tuiexp.store.point_table import write_points
from tuiexp.store.state import State, write_state
from tuiexp.store.trial_writer import TrialWriter

INSTANCES, RIVALS = 10_000, 10
DESIGN = (
    'indicators = ["cpu_time"]\ntrials = 1\ncpu_limit = 60\n'
    'attributes.file = "inst/{family}/*.cnf"\n[factors]\nfile = "inst/*/*.cnf"\n'
    + "".join(f'command.s{n} = "./s{n}.sh --seed {{seed}} {{file}}"\n' for n in range(RIVALS))
)


def write_study():
    for number in range(INSTANCES):
        path = Path(f"inst/family{number % 20}/{number}.cnf")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"p cnf {number} 0\n")
    for number in range(RIVALS):
        Path(f"s{number}.sh").write_text(f"#!/bin/sh\necho {number}\n")
        Path(f"s{number}.sh").chmod(0o755)


def finished_run():
    """The folder that the runner would write, with made-up times."""
    checked = inspected(DESIGN)
    run, count = queue_new_run(checked).run, len(checked.points)
    users = defaultdict(list)
    for number, point in enumerate(checked.points):
        settings = checked.design.settings(point)
        for name in (settings["file"], os.path.basename(settings["command"].split()[0])):
            users[name].append(number)
    RecordWriter(run, Provenance(run, checked.program, local=True).record).add(
        Dependency(name, "contents", file_hash(Path(name)), point_bits(points))
        for name, points in users.items()
    )
    write_points(run.path, run.design, point_records(run))
    times = np.random.default_rng(1).random(count)
    columns = dict.fromkeys(run.design.indicators, times)
    numbers = np.arange(count, dtype=np.int32), np.ones(count, np.int64)
    with closing(TrialWriter(run, list(columns))) as writer:
        writer.append(Rows(*numbers, np.zeros(count, np.uint8), columns), {})
    write_state(run.path, State("finished", done=count, total=count))
    return run.path


def measure():
    write_study()
    folder = finished_run()
    Path("s3.sh").write_text("#!/bin/sh\necho fixed\n")
    checked = inspected(DESIGN)
    start = time.process_time()
    preview = preview_reuse(checked, Run(folder))
    whole = time.process_time() - start
    assert (preview.reused, preview.to_run) == (INSTANCES * (RIVALS - 1), INSTANCES)
    files = [*Path().glob("inst/*/*.cnf"), *Path().glob("*.sh")]
    start = time.process_time()
    assert len(set(map(file_hash, files))) > INSTANCES
    hashing = time.process_time() - start
    detail = f"{whole:.1f} s in all, less {hashing:.1f} s to hash the files"
    work = f"decide what to reuse, {INSTANCES:,} instances and {RIVALS} rivals"
    yield Figure(work, whole - hashing, "s of CPU", at_most=5, detail=detail)
