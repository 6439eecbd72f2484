"""Running one trial again in the foreground, where a debugger and its output can be seen."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from tuiexp.design.points import describe_point
from tuiexp.design.status import STATUS_WORDS
from tuiexp.design.writing import to_document
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.programs.function.interpreters import with_python
from tuiexp.runner.checked_trials import checking_worker
from tuiexp.runner.expected_answers import with_wrong_answers
from tuiexp.runner.preflight import check_design
from tuiexp.runner.provenance import relocated_design
from tuiexp.runner.python_record import recorded_python
from tuiexp.runner.workers.task import Task
from tuiexp.store.folder import Run
from tuiexp.text import label


@dataclass(frozen=True)
class ReplayResult:
    """How a replayed trial ended, and what it gave."""

    status: str
    values: Mapping[str, float]
    """NaN for an indicator without a number."""
    message: str
    words: Mapping[str, str]
    """The indicators whose values are words."""


def find_point(run: Run, assignments: Sequence[str]) -> int:
    """The one point with these NAME=LEVEL."""
    design, matching = run.design, list(range(len(run.points)))
    for assignment in assignments:
        word, _, level = assignment.partition("=")
        column = design.factor_names.index(
            require_name(word, design.factor_names, option("at"), "factor")
        )
        level = require_name(
            level, map(label, design.factors[column].levels), option("at", word), "level"
        )
        matching = [index for index in matching if label(run.points[index][column]) == level]
    if not matching:
        raise input_error(
            option("at"), "no design point has these levels", "See summary.csv for the points."
        )
    if len(matching) > 1:
        example = describe_point(design, run.points[matching[0]])
        what = f"{len(matching):,} design points fit, such as {example}"
        raise input_error(option("at"), what, f"Give {option('at', 'NAME=LEVEL')} for each factor.")
    return matching[0]


def replay(run: Run, point: int, trial: int) -> ReplayResult:
    """Run a trial with the program as it is now, so that a fix can be tried on a failure."""
    design = relocated_design(run)
    design = replace(design, timing=replace(design.timing, timed=False, warmup=0))
    program = check_design(to_document(design), run.path, None).require_valid()
    design = with_python(design, recorded_python(run.environment()))
    task = Task.of(point, trial)
    with (
        program.set_up(design, lambda: False),
        closing(checking_worker(design, run.points, program, foreground=True)) as worker,
    ):
        while (result := worker.run(task, lambda: False)).rest:
            pass  # its worker was killed from outside
    result = with_wrong_answers(design, run.points, result)
    cells = {name: result.rows.columns[name].item() for name in design.indicators}
    words = {name: cell for name, cell in cells.items() if isinstance(cell, str)}
    values = {name: cell for name, cell in cells.items() if name not in words}
    return ReplayResult(
        STATUS_WORDS[result.rows.status[0]], values, result.messages.get(0, ""), words
    )
