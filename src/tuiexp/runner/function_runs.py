"""What a run of functions learns only by running them, and starting again where that changes it.

That is the Python which can run them, whether they read a clock, and which calls to time.
"""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tuiexp.design.keys.filled_in import drop_defaults
from tuiexp.design.model import Design
from tuiexp.design.writing import to_document
from tuiexp.harness.clock_watch import READS_CLOCK
from tuiexp.harness.interpreter import INTERPRETER
from tuiexp.harness.job import UNFIT, UnfitPython
from tuiexp.options import as_flag
from tuiexp.programs.function.interpreters import default_python, describe_python, with_python
from tuiexp.programs.interface import Program
from tuiexp.programs.lookup import program_of
from tuiexp.programs.validation import indicators_of
from tuiexp.runner.control import RunControl
from tuiexp.runner.preflight import check_design
from tuiexp.runner.python_record import python_entry, recorded_python, with_interpreter
from tuiexp.store.call_record import CALLS, NOTES
from tuiexp.store.folder import Run
from tuiexp.store.own_files import remove_results

if TYPE_CHECKING:
    from tuiexp.runner.provenance import Provenance
    from tuiexp.runner.workers.pool import Pool
    from tuiexp.runner.workers.task import TaskResult


class StartAgain(Exception):
    """The run's first round has shown that it must be run in another way."""


class FunctionRun:
    """Follows what the workers report, over all the attempts of one start."""

    def __init__(self, run: Run, *, resumed: bool) -> None:
        self._run, self._resumed = run, resumed
        recorded = run.environment()
        self._project = recorded_python(recorded) if resumed else default_python(run.design)
        self._python, self._why_own = self._project, ""
        chosen = resumed or run.design.program.python or run.design.program.benchmarks
        self._untried = [] if chosen or self._project == sys.executable else [sys.executable]
        """The Pythons to try next. If tuiexp's fails too, the project's reports its own error."""
        self._untried += [self._project] * len(self._untried)

    def with_python(self, program: Program) -> tuple[Design, Program]:
        """The run's design with the Python of this attempt, and the program as that finds it."""
        if program.pythons:
            self._python, self._project, self._untried = sys.executable, sys.executable, []
            return self._run.design, program
        design = with_python(self._run.design, self._python)
        return design, program_of(design)

    def follow(self, control: RunControl, pool: "Pool", provenance: "Provenance") -> None:
        """Listen to an attempt's pool. If it is timed, warm it up and settle its calls."""
        from tuiexp.runner.first_calls import CallTiming

        self._provenance = provenance
        if not self._resumed:
            own = self._python != self._project
            self._record(python_entry(self._python), {"python": self._why_own if own else ""})
        pool.listeners.append(self._note)
        if self._run.design.timing.timed:
            timing = CallTiming(self._run, pool, self._record)
            pool.listeners.append(timing.note)
            timing.settle(control)

    def measures_like(self, source: Run) -> bool:
        """Whether another run's trials were made in the same Python, and of the same calls."""
        ours, theirs = self._run.environment(), source.environment()
        calls = [
            [one.get(CALLS, {}).get(key) for key in ("timed", "cold")] for one in (ours, theirs)
        ]
        if not theirs or (recorded_python(theirs) == self._python and calls[0] == calls[1]):
            return True
        why = "timed other calls" if calls[0] != calls[1] else "ran in another Python"
        self._record({}, {"reuse": f"No trial was reused, because {source.name} {why}."})
        return False

    def prepare_next_attempt(self, error: StartAgain | UnfitPython) -> None:
        """Remove this attempt's results. Raises the error if there is nothing else to try."""
        if isinstance(error, UnfitPython):
            if not self._untried:
                raise error
            reason = str(error).partition("\n")[0].rstrip(".")
            project = describe_python(self._project)
            note = f"This ran in tuiexp's own Python, because {project} can't run it: {reason}."
            self._why_own = self._why_own or note
            self._python = self._untried.pop(0)
        else:
            self._make_timed()
        remove_results(self._run.path)

    def _note(self, result: "TaskResult") -> None:
        first_round = not self._resumed and not (result.rows.trial > 1).any()
        for kind, value in result.facts:
            if kind == INTERPRETER:
                self._record(with_interpreter(self._provenance.facts, *value), {})
            elif kind == UNFIT and first_round and self._untried:
                raise UnfitPython(value)
            elif kind == READS_CLOCK and not self._resumed and (result.rows.trial <= 1).any():
                raise StartAgain
            elif kind == READS_CLOCK:
                note = "The function reads a clock, and its trials were not run as timed ones."
                advice = f"If it reports a time, use {as_flag('set', 'timed=true')}."
                self._record({}, {"clock": f"{note} {advice}"})
        if len(result.rows) and not first_round:
            self._untried = []  # there is now too much to throw away

    def _record(self, entries: Mapping[str, Any], notes: Mapping[str, str]) -> None:
        known = self._provenance.facts.get(NOTES, {}) | {
            k: text for k, text in notes.items() if text
        }
        self._provenance.update({**entries, **({NOTES: known} if known else {})})

    def _make_timed(self) -> None:
        run = self._run
        drop_defaults(document := to_document(run.design))
        checked = check_design({**document, "timed": True}, run.path, None)
        indicators = indicators_of(checked.design, checked.require_valid())
        run.write_design(checked.design)
        run.indicators = {indicator.name: indicator for indicator in indicators}
        run.write_indicators()
