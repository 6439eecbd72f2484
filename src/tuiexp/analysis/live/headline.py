"""The running summaries in words: the headline, its method, and cautions."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuiexp.analysis.formatting.values import mean_text, unresolved
from tuiexp.analysis.live.verdict import has_contest, is_tie, is_whole, verdict_sentence
from tuiexp.design.points import describe_point
from tuiexp.stats.verdicts import SEQUENCE_FROM, UNDECIDED
from tuiexp.store.folder import Run
from tuiexp.store.snapshot import LOWER_BOUND, SURVIVORS, PointSummary, Snapshot
from tuiexp.store.state import State
from tuiexp.text import counted, interval

_FEW_EFFECTIVE = 30


@dataclass(frozen=True)
class Headline:
    sentence: str
    method: str
    cautions: tuple[str, ...]
    """What must be known to read the means rightly, the gravest first."""
    undecided: bool
    """Whether more trials might settle some comparison."""


def headline_of(run: Run, snapshot: Snapshot, state: State, name: str) -> Headline:
    return Headline(
        _headline(run, snapshot, state, name),
        _method(run, state, compared=bool(snapshot.differences[name])),
        tuple(_cautions(run, snapshot.summaries[name], name)),
        _undecided(run, snapshot, name),
    )


def _headline(run: Run, snapshot: Snapshot, state: State, name: str) -> str:
    """The verdict or, where there are no rivals, the range of the means."""
    design, indicator = run.design, run.indicators[name]
    summaries, differences = snapshot.summaries[name], snapshot.differences[name]
    known = [summary for summary in summaries if summary.mean is not None]
    if not known:
        return "" if state.live else "No trial has finished."
    if has_contest(design) and differences:
        needed = SEQUENCE_FROM * design.variance.block
        whole = not (state.failed or state.timeouts)
        if whole and not state.fixed_size and max(d.trials for d in differences) < needed:
            if state.live and design.trials == state.planned < needed:
                return "No verdict yet: with so few trials it comes when the run ends."
            return f"No verdict yet: a running verdict needs {needed:,} trials of each point."
        return verdict_sentence(design, run.points, indicator, summaries, differences)

    def shown(summary: PointSummary) -> str:
        low, high = summary.ci_low, summary.ci_high
        half = None if low is None or high is None else (high - low) / 2
        return mean_text(indicator, summary.mean, half, summary.mean_is)

    if len(summaries) == 1:
        only = known[0]
        ends = interval(only.ci_low, only.ci_high, indicator.unit)
        bare = only.ci_low is None or unresolved(indicator, only.mean)
        spread = "" if bare else f", 95% CI {ends},"
        return f"Mean {name}: {shown(only)}{spread} from {counted(only.trials, 'trial')}."
    known.sort(key=lambda summary: summary.mean or 0)
    least, most = (
        f"{shown(summary)} ({describe_point(design, run.points[summary.point])})"
        for summary in (known[0], known[-1])
    )
    return f"Mean {name} goes from {least} to {most}."


def _undecided(run: Run, snapshot: Snapshot, name: str) -> bool:
    summaries = snapshot.summaries[name]
    return has_contest(run.design) and any(
        d.verdict == UNDECIDED and is_whole(d, summaries) and not is_tie(d, summaries)
        for d in snapshot.differences[name]
    )


def _method(run: Run, state: State, *, compared: bool) -> str:
    design = run.design
    if not (compared and has_contest(design)):
        return "Student t intervals, each for its own point."
    level = f"at level {design.outputs.alpha:g}"
    if not state.fixed_size:
        return f"t intervals; verdicts by a confidence sequence {level}, safe to watch."
    test = "paired t" if design.paired else "Welch"
    return f"t intervals; verdicts by {test} tests {level}, Holm-adjusted."


def _cautions(run: Run, summaries: Sequence[PointSummary], name: str) -> list[str]:
    kinds = [summary.mean_is for summary in summaries if summary.mean is not None]
    notes = []
    if count := kinds.count(SURVIVORS):
        notes.append(f"At {counted(count, 'point')} the mean is of survivors, and may flatter.")
    if count := kinds.count(LOWER_BOUND):
        notes.append(f"At {counted(count, 'point')} timeouts make the mean a lower bound.")
    if count := sum(bool(not s.ok and s.failed + s.timeouts) for s in summaries):
        notes.append(f"At {counted(count, 'point')} no trial has finished.")
    if any(unresolved(run.indicators[name], summary.mean) for summary in summaries):
        notes.append("Some times are under the clock's resolution. Time a longer sequence.")
    sizes = [s.effective_trials for s in summaries if s.effective_trials is not None]
    if sizes and min(sizes) < _FEW_EFFECTIVE:
        notes.append(
            f"Only {min(sizes):.0f} effective trials: usual for a rare event, suspect otherwise."
        )
    if run.design.variance.in_use:
        notes.append("Variances are those of the reduced estimates, not the program's own.")
    return notes
