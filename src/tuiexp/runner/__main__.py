"""The detached runner that `launch.run_in_background` starts."""

import os
import sys

if os.fork():
    os._exit(0)

import json
from contextlib import suppress
from pathlib import Path

from tuiexp.errors import InputError
from tuiexp.runner.launch import LockedRun, RunOptions
from tuiexp.runner.queue import run_queue
from tuiexp.store.folder import Run

request = json.loads(sys.argv[1])
for _, lock in request["runs"]:
    os.set_inheritable(lock, False)
queue = [LockedRun(Run(Path(path)), lock) for path, lock in request["runs"]]
with suppress(InputError):  # a refusal to resume, which the run's state now gives
    run_queue(queue, RunOptions(**request["options"]))
