"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from support import wait_for


class Cluster:
    def __init__(self):
        self.processes = []
        file = Path("scheduler.json")
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def worker(self, *options, **variables):
        options = options or ("--nthreads", 1, "--no-nanny")
        return self._start("worker", self.address, *options, **variables)

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                children = psutil.Process(process.pid).children()  # a nanny's worker
                process.kill()
                for child in children:
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            process.wait()

    def _start(self, *arguments, **variables):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-P", "-m", "dask", *map(str, arguments), *local]
        environment = os.environ | variables
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment))
        return self.processes[-1]
