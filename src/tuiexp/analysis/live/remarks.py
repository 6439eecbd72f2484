"""The running summaries in words: the headline, its method, and cautions."""

from collections.abc import Sequence

from tuiexp.analysis.live.tables import mean_text
from tuiexp.analysis.live.verdict import has_contest, is_tie, verdict_sentence
from tuiexp.design.points import describe_point
from tuiexp.stats.verdicts import SEQUENCE_FROM
from tuiexp.store.folder import Run
from tuiexp.store.snapshot import LOWER_BOUND, PLAIN_MEAN, SURVIVORS, PointSummary, Snapshot
from tuiexp.store.state import State
from tuiexp.text import counted, interval

_FEW_EFFECTIVE = 30


def headline(run: Run, snapshot: Snapshot, state: State, name: str) -> str:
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
            return f"No verdict yet: a running verdict needs {needed:,} trials of each point."
        return verdict_sentence(design, run.points, indicator, summaries, differences)

    def shown(summary: PointSummary) -> str:
        low, high = summary.ci_low, summary.ci_high
        half = None if low is None or high is None else (high - low) / 2
        return mean_text(indicator, summary.mean, half, summary.mean_is)

    if len(summaries) == 1:
        only = known[0]
        ends = interval(only.ci_low, only.ci_high, indicator.unit)
        spread = "" if only.ci_low is None else f", 95% CI {ends},"
        return f"Mean {name}: {shown(only)}{spread} from {counted(only.trials, 'trial')}."
    known.sort(key=lambda summary: summary.mean or 0)
    least, most = (
        f"{shown(summary)} ({describe_point(design, run.points[summary.point])})"
        for summary in (known[0], known[-1])
    )
    return f"Mean {name} goes from {least} to {most}."


def undecided(run: Run, snapshot: Snapshot, name: str) -> bool:
    """Whether more trials might settle some comparison."""
    summaries = snapshot.summaries[name]
    return has_contest(run.design) and any(
        d.verdict == "undecided"
        and not is_tie(d, summaries)
        and summaries[d.a].mean_is == summaries[d.b].mean_is == PLAIN_MEAN
        for d in snapshot.differences[name]
    )


def method(run: Run, state: State) -> str:
    design = run.design
    if not has_contest(design):
        return "Student t intervals, each for its own point."
    level = f"at level {design.outputs.alpha:g}"
    if not state.fixed_size:
        return f"t intervals; verdicts by a confidence sequence {level}, safe to watch."
    test = "paired t" if design.paired else "Welch"
    return f"t intervals; verdicts by {test} tests {level}, Holm-adjusted."


def cautions(run: Run, summaries: Sequence[PointSummary], name: str) -> list[str]:
    """What must be known to read these means rightly, the gravest first."""
    kinds = [summary.mean_is for summary in summaries]
    notes = []
    if count := kinds.count(SURVIVORS):
        notes.append(
            f"At {counted(count, 'point')} the mean is of survivors only, and may flatter."
        )
    if count := kinds.count(LOWER_BOUND):
        notes.append(f"At {counted(count, 'point')} timeouts make the mean a lower bound.")
    resolution = run.indicators[name].resolution
    if any(s.mean is not None and 0 <= s.mean < resolution for s in summaries):
        notes.append("Some times are under the clock's resolution. Time a longer sequence.")
    sizes = [s.effective_trials for s in summaries if s.effective_trials is not None]
    if sizes and min(sizes) < _FEW_EFFECTIVE:
        notes.append(f"Only {min(sizes):.0f} effective trials: intervals may be too narrow.")
    if run.design.variance.in_use:
        notes.append("Variances are those of the reduced estimates, not the program's own.")
    return notes
