"""What a race has found, once its run has ended, and the files that it exports."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuiexp.analysis.answer import Answer, Table
from tuiexp.analysis.race_result import point_name, race_result
from tuiexp.api.race.options import Race
from tuiexp.api.race.revision_checks import revision_doubt, revision_notes
from tuiexp.api.running import keep_as_fixed_design
from tuiexp.comparison.gate import GateResult
from tuiexp.design.indicator import EXIT_CODE
from tuiexp.design.roles import group_points
from tuiexp.options import as_flag, spell_options
from tuiexp.render.markdown import answer_table, escaped
from tuiexp.store.folder import Run
from tuiexp.text import listing

_NOT_FOUND = 3
_MOST_ROWS = 60


class RaceEnding(NamedTuple):
    """A race's answer, if any trial gave a value, and the command's exit status."""

    answer: Answer | None
    status: int
    short_table: Table | None = None
    """What takes the place of the answer's table in Markdown, if anything."""


def race_ending(race: Race, run: Run, bar: str = "#") -> RaceEnding:
    """Judge a run that has ended. `bar` is the character that bars are drawn with."""
    keep_as_fixed_design(run)
    finished = run.state().status == "finished"
    unfinished = int(GateResult.UNDECIDED) if race.fail_on_regression else 1
    if not run.state().has_values:
        return RaceEnding(None, unfinished)
    ending = _bisection_ending(run) if race.bisect else _comparison_ending(race, run, bar)
    return ending if finished else ending._replace(status=unfinished)


def check_ending(run: Run) -> RaceEnding:
    """Judge a finished run whose design is a regression check."""
    if not run.state().has_values:
        return RaceEnding(None, int(GateResult.UNDECIDED))
    return _comparison_ending(Race((), fail_on_regression=True, ignore_failure=True), run, "#")


def _comparison_ending(race: Race, run: Run, bar: str) -> RaceEnding:
    baseline = race.reference is not None
    answer, check, changes = race_result(
        run, gate=race.fail_on_regression, baseline=baseline, bar=bar
    )
    if race.fail_on_regression and check is None:
        check = GateResult.UNDECIDED
    answer = replace(answer, notes=(*answer.notes, *revision_notes(run, checked=check is not None)))
    if check is not None and (doubt := revision_doubt(run, check)):
        answer, check = replace(answer, sentence=f"Could not tell: {doubt}"), GateResult.UNDECIDED
    if not (race.ignore_failure and EXIT_CODE.name in run.design.indicators):
        return RaceEnding(answer, int(check or 0), changes)
    from tuiexp.analysis.exit_codes import exit_code_sentence, exit_codes, rivals_exit_alike
    from tuiexp.store.trials import load_trials  # polars is slow to load

    counts, sentence = exit_codes(load_trials(run)), answer.sentence
    groups = group_points(run.design, run.points, run.design.roles.rivals)
    if check == GateResult.PASSED and not rivals_exit_alike(counts, groups):
        check = GateResult.UNDECIDED
        sentence = "Could not tell: the rivals ended differently, so they may not do the same work."
    said = exit_code_sentence(counts, lambda point: point_name(run, point) or "The command")
    answer = replace(answer, sentence=f"{sentence} {said}".strip())
    return RaceEnding(answer, int(check or 0), changes)


def _bisection_ending(run: Run) -> RaceEnding:
    from tuiexp.analysis.views import Request
    from tuiexp.api.analyzer import Analyzer
    from tuiexp.strategies.bisection.policy import BisectionPolicy

    analyzer = Analyzer([run], as_flag)
    found = BisectionPolicy.finding(analyzer.trials()).points
    answer = analyzer.answer("revisions", Request())
    answer = replace(answer, notes=(*answer.notes, *revision_notes(run, checked=False)))
    return RaceEnding(answer, 0 if found else _NOT_FOUND)


def as_markdown(run: Run, ending: RaceEnding) -> str:
    """The table, the verdict and any cautions, short enough for a pull request."""
    state, answer = run.state(), ending.answer
    tables, texts = [], []
    if answer:
        table = ending.short_table or answer.table
        titled = tuple(column for column in table.columns if column.title)  # all but the bars
        tables = [answer_table(replace(table, columns=titled), _MOST_ROWS)] if table.rows else []
        if (more := len(table.rows) - _MOST_ROWS) > 0:
            texts.append(f"{more:,} more rows are left out.")
        texts += [answer.sentence, *(f"Note: {note}" for note in answer.notes)]
    if state.status == "stopped":
        texts.append("The run was stopped before its end.")
    elif state.status != "finished" or not answer:
        texts.append(f"The run failed: {state.message or 'no trial gave a value.'}")
    return "\n\n".join([*tables, *(escaped(spell_options(t, as_flag)) for t in texts)]) + "\n"


def write_exports(race: Race, run: Run, ending: RaceEnding) -> str:
    """Write the files that the race asks for. Gives a warning if they lack anything."""
    if race.export_markdown:
        _write(race.export_markdown, as_markdown(run, ending))
    if not (race.export_json or race.export_csv):
        return ""
    from tuiexp.api.race import hyperfine_formats
    from tuiexp.store.trials import load_trials

    trials = load_trials(run)
    found = list(hyperfine_formats.results(trials, [*race.command_name, race.reference_name]))
    if race.export_json:
        _write(race.export_json, hyperfine_formats.as_json(found))
    if race.export_csv:
        _write(race.export_csv, hyperfine_formats.as_csv(found))
    if not (left_out := hyperfine_formats.unfinished_points(trials)):
        return ""
    names = listing([point_name(run, point) or "the command" for point in left_out])
    return f"The exported times leave out {names}, since some trials did not finish."


def _write(file: Path, text: str) -> None:
    if str(file) == "-":
        sys.stdout.write(text)
    else:
        file.write_text(text, encoding="utf-8", errors="replace")
