import pytest

from tuiexp.runner.dependencies import call_log


@pytest.fixture
def project(tmp_path, monkeypatch, private_home):
    """The current folder, with room beside it for files that are not the project's."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def untraceable(monkeypatch):
    """A system without seccomp's notifications, such as an old kernel or some containers."""
    refusing = "from tuiexp.runner.dependencies import seccomp; seccomp._MACHINES.clear(); "
    start = call_log._START.replace("from tuiexp", f"{refusing}from tuiexp", 1)
    monkeypatch.setattr(call_log, "_START", start)
