import pytest


@pytest.fixture
def project(tmp_path, monkeypatch, private_home):
    """The current folder, with room beside it for files that are not the project's."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return folder
