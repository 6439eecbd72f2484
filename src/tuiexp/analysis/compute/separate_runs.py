"""The runs in which a selection's times were measured, and the notes that say so."""

from dataclasses import dataclass

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.merge_runs import MergedTrials, origin_column
from tuiexp.comparison.separate_runs import TrialsByOrigin


@dataclass(frozen=True)
class SeparateRuns:
    """The origins of some times: runs that are opened together, or whose trials were reused."""

    counts: TrialsByOrigin
    shift: float | None
    """The share by which the machine's speed differed between them, if all measured it."""
    merged: bool

    def margin_note(self, margin: str, *, stated: bool) -> str:
        """Why rivals that were timed apart have this margin."""
        lead, advice = "", "Timing both versions in one run"
        if not self.merged:
            lead = "Some times are reused, so rivals were timed in separate runs. "
            advice = "A run that reuses nothing"
        advice += " tells smaller changes apart."
        if self.shift is not None:
            shift = f"The machine's own speed differed by {self.shift:.1%} between the runs"
            return f"{lead}{shift}, so the margin is {margin}. {advice}"
        lead += "The machine's speed was not measured in every run, so"
        if stated:
            return f"{lead} its changes count too."
        return f"{lead} only a change of over {margin} counts. {advice}"


def separate_runs_of(selection: Selection) -> SeparateRuns | None:
    """None unless the indicator is timed, and its trials come from several runs."""
    trials = selection.trials
    if not (selection.indicator.timed and trials.reference_seconds):
        return None
    counts = TrialsByOrigin()
    counts.add(len(trials.points), trials.rows.point, trials.rows.columns[origin_column(trials)])
    if len(counts.used) < 2:
        return None
    shift = counts.speed_shift(trials.reference_seconds)
    return SeparateRuns(counts, shift, isinstance(trials, MergedTrials))


def reused_time_notes(selection: Selection) -> list[str]:
    """For a view that sets reused times beside new ones, without a margin."""
    runs = separate_runs_of(selection)
    if not runs or runs.merged:
        return []
    shift = "may have differed"
    if runs.shift is not None:
        shift = f"differed by {runs.shift:.1%}"
    return [
        f"Some times are reused, so they come from {len(runs.counts.used)} runs. The "
        f"machine's own speed {shift} between them."
    ]
