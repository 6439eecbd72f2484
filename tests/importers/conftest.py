import json
from pathlib import Path

import pytest
from imported_runs import import_file

from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials


@pytest.fixture
def imported():
    """The trials in a file, in CSV text or in a JSON document, as a view would load them."""

    def load(source, *indicators, **options):
        path = source
        if not isinstance(source, Path):
            path = Path("data.csv" if isinstance(source, str) else "data.json")
            path.write_text(source if isinstance(source, str) else json.dumps(source))
        trials = load_trials(open_run(import_file(path, Path("run"), indicators, **options).path))
        assert (trials.design.program.name, trials.design.program.command) == (None, None)
        assert "directory" not in Path("run/design.toml").read_text()
        return trials

    return load
