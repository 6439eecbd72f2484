"""A reading in words: the verdict or the range of the means, its method, and cautions."""

from dataclasses import dataclass, replace

from tuiexp.analysis.formatting.calls import call_notes, other_call_notes
from tuiexp.analysis.formatting.values import (
    UNRESOLVED,
    mean_cells,
    shown_ends,
    two_digits,
    unresolved,
)
from tuiexp.analysis.formatting.verdicts import interval_method, verdict_method
from tuiexp.analysis.live.reading import PointSummary, RunReading
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import LOWER_BOUND, PLAIN_MEAN, SURVIVORS
from tuiexp.comparison.hypotheses.results import summary_sentence
from tuiexp.comparison.regions import regions_sentence
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.comparison.verdicts import TOO_FEW
from tuiexp.design.indicator import CLOCKED
from tuiexp.design.points import describe_point
from tuiexp.design.strategy import strategy_of
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.folder import Run
from tuiexp.store.health import health_warning
from tuiexp.strategies.policy import policy_class
from tuiexp.text import counted, interval, number

_FEW_EFFECTIVE = 30


@dataclass(frozen=True)
class Headline:
    """What the live screen, and the end of a batch run, say about one indicator."""

    sentence: str
    method: str
    cautions: tuple[str, ...]
    """What must be known to read the means rightly, the gravest first."""
    undecided: bool
    """Whether more trials might settle some comparison."""
    details: str = ""
    """The whole verdict, if the sentence is a short form of it."""


def headline_of(reading: RunReading, name: str, rivals: Rivals | None) -> Headline:
    """The verdicts on the hypotheses or on these rivals, or else the range of the means."""
    headline = _with_hypotheses(reading, name, _verdict_or_range(reading, name, rivals))
    warning = health_warning(reading.state, reading.run.indicators[name])
    return replace(headline, cautions=(warning, *headline.cautions)) if warning else headline


def _with_hypotheses(reading: RunReading, name: str, plain: Headline) -> Headline:
    if name != reading.watched or not (results := reading.hypotheses):
        return plain
    each = [f"{n}. {one.sentence()}" for n, one in enumerate(results, 1) if len(results) > 1]
    obstacles = [result.obstacle for result in results if not reading.state.live]
    cautions = (*each, *filter(None, obstacles), *plain.cautions)
    undecided = any(result.open for result in results)
    return Headline(summary_sentence(results), plain.method, cautions, undecided)


def _verdict_or_range(reading: RunReading, name: str, rivals: Rivals | None) -> Headline:
    summaries, cautions = reading.summaries(name), tuple(cautions_on(reading, name))
    cautions = (*_measuring_notes(reading, name, rivals), *cautions)
    trace = reading.run.design.trace
    if trace and name == trace.y and (answer := reading.anytime):
        note = "The means leave out trials that timed out. The traces and the verdict keep them."
        return Headline(answer.sentence, f"{answer.method}.", (note,), False)
    if all(summary.mean is None for summary in summaries):
        return Headline("" if reading.state.live else "No trial has finished.", "", cautions, False)
    if name == reading.watched and (answer := reading.own_answer):
        return Headline(answer.sentence, answer.method, cautions, False)
    method = interval_method(reading.run.design, reading.estimates(name).means)
    if not (comparison := reading.comparison(name, rivals) if rivals else None):
        return Headline(
            _range(reading, name), f"{method}, each for its own point.", cautions, False
        )
    verdicts = comparison.conclusive.verdicts
    design, policy = reading.run.design, policy_class(reading.run.design)
    whole = _waiting(reading, comparison) or verdict_sentence(comparison)
    sentence = (brief := regions_sentence(comparison)) or whole
    if name == reading.watched and comparison.rivals.factor == design.rivals:
        sentence = policy.headline(comparison, sentence, live=reading.state.live)
    cautions += (*filter(None, [comparison.estimates.margin_note]), *policy.cautions(comparison))
    return Headline(
        sentence,
        f"{method}. Verdicts: {verdict_method(comparison)}.",
        cautions,
        bool((verdicts.open & ~verdicts.tied).any()) and not strategy_of(design).steers,
        whole if brief else "",
    )


def _measuring_notes(reading: RunReading, name: str, rivals: Rivals | None) -> list[str]:
    """How the functions were run and, if a rival keeps state, the verdict on the other calls."""
    notes, other = list(reading.call_record.notes), reading.call_record.other_time
    if rivals and other and name in CLOCKED:
        notes += other_call_notes(reading.comparison(other, rivals))
    return notes


def _waiting(reading: RunReading, comparison: Comparison) -> str:
    """What a run that is still going says while every pair has too few trials."""
    state, design = reading.state, reading.run.design
    if not state.live or (comparison.conclusive.verdicts.reason != TOO_FEW).any():
        return ""
    if comparison.conclusive.sample:
        return "No verdict yet: too few instances have been run."
    needed = SEQUENCE_FROM * design.variance.block
    if design.trials == state.planned < needed:
        return "No verdict yet: with so few trials it may come only when the run ends."
    return f"No verdict yet: a running verdict may need {needed:,} trials of each point."


def _range(reading: RunReading, name: str) -> str:
    run, summaries = reading.run, reading.summaries(name)
    indicator = run.indicators[name]
    known = sorted((s for s in summaries if s.mean is not None), key=lambda s: s.mean or 0)
    shown = mean_cells(indicator, reading.estimates(name))
    if len(summaries) == 1:
        only = known[0]
        low, high = shown_ends(indicator, only.mean, only.ci_low, only.ci_high)
        spread = "" if low is None else f", 95% CI {interval(low, high, indicator.unit)},"
        return f"Mean {name}: {shown(only.point)}{spread} from {counted(only.trials, 'trial')}."
    least, most = (
        f"{shown(summary.point)} ({describe_point(run.design, run.points[summary.point])})"
        for summary in (known[0], known[-1])
    )
    return f"Mean {name} goes from {least} to {most}{_growth(run, known[0], known[-1])}."


def _growth(run: Run, least: PointSummary, most: PointSummary) -> str:
    """For a lone size: ": 1.7 times as much, for 2 times the n"."""
    design, size = run.design, run.design.roles.size
    if [factor.name for factor in design.varied] != [size] or not size:
        return ""
    small, large = (
        float(run.points[s.point][design.factor_names.index(size)]) for s in (least, most)
    )
    low, high = least.mean or 0.0, most.mean or 0.0
    if not (least.mean_is == most.mean_is == PLAIN_MEAN and 0 < small < large and low > 0):
        return ""
    ratio = two_digits(high / low, "")
    return f": {ratio} times as much, for {number(large / small)} times the {size}"


def cautions_on(reading: RunReading, name: str) -> list[str]:
    run, summaries, notes = reading.run, reading.summaries(name), []
    kinds = [summary.mean_is for summary in summaries if summary.mean is not None]
    if count := kinds.count(SURVIVORS):
        notes.append(f"At {counted(count, 'point')} the mean leaves out unfinished trials.")
    if count := kinds.count(LOWER_BOUND):
        notes.append(f"At {counted(count, 'point')} timeouts make the mean a lower bound.")
    if count := sum(bool(not s.ok and s.failed + s.timeouts) for s in summaries):
        notes.append(f"At {counted(count, 'point')} no trial has finished.")
    state = reading.state
    for count, what in ((state.memouts, "ran out of memory"), (state.wrong, "gave a wrong answer")):
        if count:
            notes.append(f"Among the failures, {counted(count, 'trial')} {what}.")
    if any(unresolved(run.indicators[name], summary.mean) for summary in summaries):
        notes.append(UNRESOLVED)
    if (calls := reading.calls(name)) is not None:
        notes += call_notes(reading.estimates(name).means.mean, calls)
    sizes = [s.effective_trials for s in summaries if s.effective_trials is not None]
    if sizes and min(sizes) < _FEW_EFFECTIVE:
        notes.append(
            f"The weights leave only {min(sizes):.0f} effective trials. That is usual for a rare "
            "event, and otherwise a sign of a poor proposal."
        )
    if run.design.variance.in_use:
        notes.append("Variances are those of the estimates, and not the program's own.")
    return notes
