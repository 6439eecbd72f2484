"""Storing the indicators that a command printed, as it runs or later from its kept output."""

from collections.abc import Mapping, Sequence

from tuiexp.design.indicator import infer_indicator
from tuiexp.design.model import Argument, Command, Design
from tuiexp.harness.batch import Outcome
from tuiexp.harness.counters import COUNTER_NAMES, why_unavailable
from tuiexp.harness.results import TrialError
from tuiexp.programs.command.output_search import (
    MAY_BE_OPTIONAL,
    OutputReader,
    Stream,
    printed_number,
)
from tuiexp.programs.command.patterns import Patterns
from tuiexp.programs.jobs import required_outputs


class PrintedValues:
    """Reads a trial's output, and puts its indicators and its answer into an outcome."""

    def __init__(self, design: Design, command: Command) -> None:
        self._wanted = required_outputs(design, [one.name for one in command.measured])
        self.patterns = Patterns(design, command)
        self._optional = {*design.checks.optional} - {design.checks.agree}
        self._traced = (design.trace.x_name, design.trace.y) if design.trace else ()
        own = (infer_indicator(name, design.units.get(name, "")) for name in self.names)
        self._answers = {one.name for one in own if not one.timed}
        """A time or rate that a trial prints as it is ended is not that of the whole job."""
        self._readers: dict[tuple[tuple[str, str], ...], OutputReader] = {}

    @property
    def names(self) -> Sequence[str]:
        """What is looked for in the output."""
        return self._wanted.reported

    def store(
        self,
        outcome: Outcome,
        row: int,
        settings: Mapping[str, Argument],
        streams: tuple[Stream, Stream],
        measured: Mapping[str, object],
    ) -> None:
        """`streams` are the standard output and error. What they hold wins over `measured`.

        A trace's last point, which `measured` holds, wins over both.
        """
        wanted = self._wanted
        printed = self._reader(settings).read(*streams) if wanted.reported else {}
        printed |= {name: str(measured[name]) for name in self._traced if name in measured}
        for name in wanted.reported:
            if not (name in printed or name in measured or name in self._optional):
                raise TrialError(_not_printed(name))
        self.store_values(outcome, row, {**measured, **self._values(printed)})
        if wanted.answer:
            outcome.answer(row, printed[wanted.answer], wanted.tolerance)

    def last_values(
        self, settings: Mapping[str, Argument], output: Stream, errors: Stream
    ) -> dict[str, object]:
        """Those values that a trial had printed when it was ended for running out of time."""
        printed = self._reader(settings).read(output, errors, partial=True)
        return self._values({n: text for n, text in printed.items() if text and n in self._answers})

    def store_values(self, outcome: Outcome, row: int, values: Mapping[str, object]) -> None:
        for column, name in enumerate(self._wanted.indicators):
            if name in values:
                self._wanted.store(outcome, row, column, values[name])

    def _values(self, printed: Mapping[str, str]) -> dict[str, object]:
        return {
            name: text if name in self._wanted.declared_text else printed_number(text)
            for name, text in printed.items()
            if text or name not in self._optional
        }

    def _reader(self, settings: Mapping[str, Argument]) -> OutputReader:
        patterns = self.patterns.at(settings)
        if (key := tuple(patterns.items())) not in self._readers:
            self._readers[key] = OutputReader(self._wanted.reported, patterns, self._optional)
        return self._readers[key]


def _not_printed(name: str) -> str:
    what = f"the command printed no line {name}=VALUE, and no JSON line with '{name}'"
    if name in COUNTER_NAMES and (reason := why_unavailable(name)):
        return f"{what}\nIt can't be counted here: {reason}."
    return f"{what}\n{MAY_BE_OPTIONAL}"
