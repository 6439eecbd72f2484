"""`tuiexp.race`, and the results that it gives."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from tuiexp.analysis.answer import Answer
from tuiexp.api.arguments import assignments, toml_value
from tuiexp.api.function_objects import function_name, is_stored, short_name
from tuiexp.api.race.design import prepare_race
from tuiexp.api.race.ending import RaceEnding, as_markdown, race_ending, write_exports
from tuiexp.api.race.messages import race_remarks
from tuiexp.api.race.options import OPTIONS, Race, RaceOption
from tuiexp.api.race.revision_checks import second_check
from tuiexp.api.race.shown_output import OutputPrinter
from tuiexp.api.results import Results, as_path, refuse_inside_a_program, warn
from tuiexp.api.running import crowding_warning, run_options, start_runs
from tuiexp.errors import RunError, input_error, suggest
from tuiexp.options import as_keyword, option
from tuiexp.render.terminal import answer_text
from tuiexp.runner.launch import RunOptions
from tuiexp.store.folder import Run
from tuiexp.text import label

Rival = str | Callable[..., object]


def race(
    *rivals: Rival | Mapping[str, Rival] | Sequence[Rival],
    jobs: int | None = None,
    scheduler: str | None = None,
    wait: bool = True,
    detach: bool = False,
    **options: Any,
) -> "RaceResults":
    """Time functions, commands or commits against each other, as `tuiexp race` does.

    A rival is a function, or text as on the command line. A dict gives rivals their names. The
    keywords are the command's options. Give a list for one that can be repeated, and a dict for
    `set`, `parameter_list` and `parameter_scan`.

    Raises InputError for a bad rival or option, and RunError if the race doesn't finish.
    """
    refuse_inside_a_program()
    described, where = _race_of(rivals, options), run_options(jobs, scheduler, wait)
    ready = prepare_race(described, local=not scheduler, detach=detach)
    for remark in (*race_remarks(ready), crowding_warning([ready.checked.design], where)):
        warn(remark)
    results = RaceResults(described, start_runs([ready], where)[0], where)
    return results if detach else results.wait()


class RaceResults(Results):
    """The results of a race. Printing them shows its table and its verdict."""

    def __init__(self, described: Race, run: Run, where: RunOptions) -> None:
        super().__init__([run])
        self._race, self._where = described, where
        self._ending = RaceEnding(None, 1)
        self._answer: Answer | None = None
        self.sentence = ""
        """The verdict, once the race has ended."""
        self.exit_status: int | None = None
        """That of the command. In a regression check: 0 for none, 1 for one, 3 if undecided."""

    def wait(self) -> "RaceResults":
        """Wait for the race to end, judge it, and write its exports."""
        try:
            super().wait()
        except RunError:
            with suppress(OSError):  # an export of an earlier race must not pass for this one's
                self._conclude()
            raise
        if second := second_check(self._race, Run(self.path)):
            with suppress(RunError):  # the verdict then says that the file may be either
                Results(start_runs([prepare_race(second)], self._where)).wait()
        self._conclude()
        return self

    def markdown(self) -> str:
        """The table and the verdict, as `export_markdown` writes them."""
        return as_markdown(Run(self.path), self._ending)

    def _repr_markdown_(self) -> str | None:
        return self.markdown() if self._answer else None

    def __repr__(self) -> str:
        return answer_text(self._answer).rstrip() if self._answer else super().__repr__()

    def _conclude(self) -> None:
        run = Run(self.path)
        if self._race.show_output:
            OutputPrinter()(run, run.state())
        self._ending = ending = race_ending(self._race, run)
        warn(write_exports(self._race, run, ending))
        self._answer = ending.answer and ending.answer.spelled(as_keyword)
        self.exit_status = ending.status
        self.sentence = self._answer.sentence if self._answer else ""
        self._read([Run(self.path)])


def _race_of(given: Sequence[object], keywords: Mapping[str, object]) -> Race:
    values: dict[str, Any] = {}
    for name, value in keywords.items():
        if name not in OPTIONS:
            raise input_error("", f"A race has no option '{name}'", suggest(name, OPTIONS))
        if value is not None:
            values[name] = _option_value(name, OPTIONS[name], value)
    rivals = given[0] if len(given) == 1 and isinstance(given[0], Mapping | list | tuple) else given
    if isinstance(rivals, Mapping):
        values["command_name"], rivals = list(map(label, rivals)), list(rivals.values())
    for rival in rivals:
        if not (isinstance(rival, str) or callable(rival)):
            what = f"A rival is a {type(rival).__name__}"
            raise input_error("", what, "Give a function itself, without calling it, or text.")
    functions = [rival for rival in rivals if callable(rival)]
    if functions and values.get("code"):
        raise input_error(option("code"), "a rival is a function", "Give each statement as text.")
    if functions:  # they belong to this Python and its packages
        values.setdefault("python", [sys.executable])
    texts = [_text(rival, "") for rival in rivals]
    if len(rivals) > 1 and any(map(is_stored, texts)):  # whose file's name would say nothing
        names = values.get("command_name", [])
        usual = [rival if isinstance(rival, str) else short_name(rival) for rival in rivals]
        values["command_name"] = [*names, *usual[len(names) :]]
    return Race(texts, **values)


def _option_value(name: str, declared: RaceOption, value: Any) -> object:
    """A keyword's value, as the command line would give it."""
    where = option(name)
    if name == "set":
        return assignments(value)
    if name in ("parameter_list", "parameter_scan"):
        return _by_parameter(name, value)
    if declared.repeatable:
        values = value if isinstance(value, list | tuple) else [value]
        return [_text(one, where) for one in values]
    if declared.kind is str:
        return _text(value, where)
    if declared.kind not in (bool, int, float):
        return as_path(value, where)
    accepted, noun = {
        bool: (bool, "True or False"),
        int: (Integral, "a whole number"),
        float: (Real, "a number"),
    }[declared.kind]
    if not isinstance(value, accepted) or (isinstance(value, bool) and accepted is not bool):
        raise input_error(where, f"{value!r} is not {noun}", declared.help)
    return toml_value(value, where)


def _by_parameter(name: str, table: object) -> list[tuple[Any, ...]]:
    is_scan, where = name == "parameter_scan", option(name)
    remedy = f"Write {{'n': {'(1, 8)' if is_scan else '[1, 2, 4]'}}}."
    if not isinstance(table, Mapping):
        raise input_error(where, "this is not a dict", remedy)
    entries: dict[str, Any] = toml_value(table, where)
    if not is_scan:
        return list(entries.items())
    if not all(isinstance(ends, list) and len(ends) == 2 for ends in entries.values()):
        raise input_error(where, "each parameter needs its least and its greatest value", remedy)
    return [(parameter, *map(label, ends)) for parameter, ends in entries.items()]


def _text(value: object, where: str) -> str:
    """Text, a number, a path or a function; or several, as in revisions=["main", "."]."""
    if isinstance(value, list | tuple):
        return ",".join(_text(item, where) for item in value)
    return function_name(value, where) if callable(value) else label(toml_value(value, where))


def _with_keywords(signature: inspect.Signature) -> inspect.Signature:
    """The signature with each option spelled out, for help() and for completion in notebooks."""
    *named, _ = signature.parameters.values()
    keywords: Iterable[inspect.Parameter] = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in OPTIONS
    )
    return signature.replace(parameters=[*named, *keywords])


race.__signature__ = _with_keywords(inspect.signature(race))  # type: ignore[attr-defined]
