"""The sittings in which a selection's times were measured, and the notes that say so."""

from dataclasses import dataclass

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.merge_runs import MergedTrials, sitting_column
from tuiexp.comparison.sittings import SittingCounts


@dataclass(frozen=True)
class Sittings:
    """The sittings of some times: runs that are opened together, or whose trials were reused."""

    counts: SittingCounts
    shift: float | None
    """The share by which the machine's speed differed between them, if all measured it."""
    merged: bool

    def margin_note(self, margin: str, *, stated: bool) -> str:
        """Why rivals that were timed apart have this margin."""
        noun, lead, advice = "run", "", "Timing both versions in one run"
        if not self.merged:
            lead = "Some times are reused, so rivals were timed in different sittings. "
            noun, advice = "sitting", "A run that reuses nothing"
        advice += " tells smaller changes apart."
        if self.shift is not None:
            shift = f"The machine's own speed differed by {self.shift:.1%} between the {noun}s"
            return f"{lead}{shift}, so the margin is {margin}. {advice}"
        lead += f"The machine's speed was not measured in every {noun}, so"
        if stated:
            return f"{lead} its changes count too."
        return f"{lead} only a change of over {margin} counts. {advice}"


def sittings_of(selection: Selection) -> Sittings | None:
    """None unless the indicator is timed, and its trials come from several sittings."""
    trials = selection.trials
    if not (selection.indicator.timed and trials.reference_seconds):
        return None
    counts = SittingCounts()
    counts.add(len(trials.points), trials.rows.point, trials.rows.columns[sitting_column(trials)])
    if len(counts.used) < 2:
        return None
    shift = counts.speed_shift(trials.reference_seconds)
    return Sittings(counts, shift, isinstance(trials, MergedTrials))


def sitting_notes(selection: Selection) -> list[str]:
    """For a view that sets reused times beside new ones, without a margin."""
    sittings = sittings_of(selection)
    if not sittings or sittings.merged:
        return []
    shift = "may have differed"
    if sittings.shift is not None:
        shift = f"differed by {sittings.shift:.1%}"
    return [
        f"Some times are reused, so they come from {len(sittings.counts.used)} sittings. The "
        f"machine's own speed {shift} between them."
    ]
