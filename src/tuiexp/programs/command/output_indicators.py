"""Storing the indicators that a command printed, as it runs or later from its kept output."""

from collections.abc import Mapping, Sequence

from tuiexp.design.indicator import MEASURED
from tuiexp.design.model import Argument, Command, Design
from tuiexp.programs.batch import Outcome
from tuiexp.programs.command.output_search import MAY_BE_OPTIONAL, OutputReader, printed_number
from tuiexp.programs.command.patterns import Patterns
from tuiexp.programs.counters import COUNTER_NAMES, why_unavailable
from tuiexp.programs.results import RequiredOutputs, TrialError


class PrintedValues:
    """Reads a trial's output, and puts its indicators and its answer into an outcome."""

    def __init__(self, design: Design, command: Command) -> None:
        self._wanted = RequiredOutputs(design, tuple(indicator.name for indicator in MEASURED))
        self.patterns = Patterns(design, command)
        self._optional = {*design.checks.optional} - {design.checks.agree}
        self._traced = (design.trace.x_name, design.trace.y) if design.trace else ()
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
        streams: tuple[bytes, bytes],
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
        values = dict(measured)
        for name, text in printed.items():
            if text or name not in self._optional:
                values[name] = text if name in wanted.declared_text else printed_number(text)
        for column, name in enumerate(wanted.indicators):
            if name in values:
                wanted.store(outcome, row, column, values[name])
        if wanted.answer:
            outcome.answer(row, printed[wanted.answer])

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
