import gc
import os
import signal
from pathlib import Path

import pytest

# The tests start hundreds of processes, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Functions would run in the active environment, which need not be the one that runs the tests.
for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
    os.environ.pop(name, None)
# In each process, idle BLAS threads would spin for a tenth of a second after every use.
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"
# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Spare the garbage collector the modules of every library, and most of its passes."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Each test has its own folder, preferences and timing queue. Compiled code is shared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))


@pytest.fixture
def reference():
    """The folder of public data with known answers."""
    if not (folder := os.environ.get("TUIEXP_REFERENCE_DATA")):
        pytest.skip("TUIEXP_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture
def untraceable(monkeypatch):
    """A system without seccomp's notifications, such as an old kernel or some containers."""
    from tuiexp.runner.dependencies import call_log

    refusing = "from tuiexp.runner.dependencies import seccomp; seccomp._MACHINES.clear(); "
    start = call_log._START.replace("from tuiexp", f"{refusing}from tuiexp", 1)
    monkeypatch.setattr(call_log, "_START", start)


@pytest.fixture
def empty_project(tmp_path, monkeypatch, private_home):
    """An empty current folder, with no active environment and no revisions built."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
