import json
from pathlib import Path

import pytest
from imported_runs import import_file

from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials


@pytest.fixture
def imported():
    """The trials in a file, in CSV text, in a JSON document, or in several by their names."""

    def load(source, *indicators, **options):
        path = source
        if isinstance(source, dict) and all("." in name for name in source):  # several files
            path = [Path(name) for name in source]
            for file, content in zip(path, source.values(), strict=True):
                file.parent.mkdir(exist_ok=True)
                file.write_text(content if isinstance(content, str) else json.dumps(content))
        elif not isinstance(source, Path):
            path = Path("data.csv" if isinstance(source, str) else "data.json")
            path.write_text(source if isinstance(source, str) else json.dumps(source))
        trials = load_trials(open_run(import_file(path, Path("run"), indicators, **options).path))
        assert (trials.design.program.name, trials.design.program.command) == (None, None)
        assert "directory" not in Path("run/design.toml").read_text()
        return trials

    return load
