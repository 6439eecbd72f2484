from contextlib import closing

import numpy as np
import pytest
from support import inspected

from tuiexp.design.status import STATUS_WORDS
from tuiexp.harness.batch import blank_outcome
from tuiexp.programs.outcome_columns import batch_of, indicator_columns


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
            session.run(batch_of(settings, *numbers, np.zeros(count, np.uint64), {}), outcome)
        columns = indicator_columns(design, outcome)
        return [
            {name: column[row] for name, column in columns.items()}
            | {"status": STATUS_WORDS[outcome.status[row]], "message": messages.get(row, "")}
            for row in range(count)
        ]

    return run
