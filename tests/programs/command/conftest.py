from contextlib import closing

import numpy as np
import pytest
from support import inspected

from tuiexp.design.status import STATUS_WORDS
from tuiexp.programs.batch import Batch, blank_outcome


@pytest.fixture
def trials():
    """Runs one trial of each point of a design in this process: its status, message and values."""

    def run(text):
        checked = inspected(text)
        program, design, count = checked.require_valid(), checked.design, len(checked.points)
        settings = [design.settings(point) for point in checked.points]
        numbers = np.arange(count, dtype=np.int32), np.ones(count, np.int64)
        messages = {}
        outcome = blank_outcome(count, len(design.indicators), messages.__setitem__)
        with program.set_up(design, lambda: False), closing(program.open(design)) as session:
            session.run(Batch(settings, *numbers, np.zeros(count, np.uint64), {}), outcome)
        columns = {name: outcome.column(index) for index, name in enumerate(design.indicators)}
        return [
            {name: column[row] for name, column in columns.items()}
            | {"status": STATUS_WORDS[outcome.status[row]], "message": messages.get(row, "")}
            for row in range(count)
        ]

    return run
