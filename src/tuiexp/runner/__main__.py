"""The detached runner that `launch.run_in_background` starts."""

import os
import sys

if os.fork():
    os._exit(0)

import json
from pathlib import Path

from tuiexp.runner.launch import LockedRun, RunOptions
from tuiexp.runner.queue import run_queue
from tuiexp.store.folder import Run

request = json.loads(sys.argv[1])
for _, lock in request["runs"]:
    os.set_inheritable(lock, False)
run_queue(
    [LockedRun(Run(Path(p)), lock) for p, lock in request["runs"]], RunOptions(**request["options"])
)
