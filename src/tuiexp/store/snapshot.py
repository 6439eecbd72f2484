"""What the live screen shows: summary.csv and differences.csv, read without numpy."""

import csv
import io
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.folder import DIFFERENCES, SUMMARY, TRIALS, Run

SUMMARY_COLUMNS = (
    *("indicator", "trials", "mean", "variance", "ci_low", "ci_high"),
    *("ok", "failed", "timeouts", "mean_is", "effective_trials"),
)
DIFFERENCE_COLUMNS = (
    *("a", "b", "indicator", "trials", "difference", "variance", "ci_low", "ci_high"),
    *("verdict_low", "verdict_high", "verdict"),
)
PLAIN_MEAN, LOWER_BOUND, SURVIVORS = "mean", "lower bound", "survivors only"


@dataclass(frozen=True, slots=True)
class PointSummary:
    point: int
    trials: int
    """How many trials the mean rests on."""
    mean: float | None
    variance: float | None
    """Per trial. Under variance reduction it is the estimator's, not the program's own."""
    ci_low: float | None
    ci_high: float | None
    ok: int
    failed: int
    timeouts: int
    mean_is: str
    """PLAIN_MEAN, LOWER_BOUND (timeouts count at their limit) or SURVIVORS."""
    effective_trials: float | None


@dataclass(frozen=True, slots=True)
class Difference:
    a: int
    b: int
    """Two points that differ only in the design's `rivals` factor."""
    trials: int
    difference: float | None
    variance: float | None
    ci_low: float | None
    ci_high: float | None
    """The 95% t interval, which is not safe to watch."""
    verdict_low: float | None
    verdict_high: float | None
    """The interval behind the verdict: a confidence sequence, unless the size was fixed."""
    verdict: str


@dataclass(frozen=True)
class Snapshot:
    """By indicator. There is a summary for every point, in order, or none before the start."""

    summaries: Mapping[str, list[PointSummary]]
    differences: Mapping[str, list[Difference]]


def factor_heading(name: str, columns: Container[str]) -> str:
    """A factor's heading in a table that has a column of the same name, such as `a` or `p`."""
    return f"factor_{name}" if name in columns else name


def read_snapshot(run: Run) -> Snapshot:
    """From the runner's files or, where those are stale, resaved or gone, from trials.csv."""
    state, trials = run.state(), run.path / TRIALS
    if state.live or (trials.exists() and trials.stat().st_size == state.bytes):
        try:
            texts = [(run.path / name).read_bytes().decode() for name in (SUMMARY, DIFFERENCES)]
            return parse_snapshot(run, *texts)
        except (OSError, ValueError, KeyError, csv.Error):
            if state.live:
                nothing = run.design.indicators
                return Snapshot({name: [] for name in nothing}, {name: [] for name in nothing})
    from tuiexp.store.summary import SummaryWriter
    from tuiexp.store.trials import load_trials

    loaded = load_trials(run)
    writer = SummaryWriter(loaded.tally(), run.indicators)
    return parse_snapshot(run, writer.summary(), writer.differences(fixed_size=loaded.fixed_size))


def parse_snapshot(run: Run, summary: str, differences: str) -> Snapshot:
    design = run.design
    width = len(design.factors)
    index = run.point_index
    summaries: dict[str, list[PointSummary]] = {name: [] for name in design.indicators}
    for fields in _records(summary):
        name, trials, mean, variance, low, high, ok, failed, timeouts, kind, size = fields[width:]
        summaries[unescape_formula(name)].append(
            PointSummary(
                index[tuple(map(unescape_formula, fields[:width]))],
                int(trials),
                *(_number(mean), _number(variance), _number(low), _number(high)),
                *(int(ok), int(failed), int(timeouts)),
                kind,
                _number(size),
            )
        )
    if any([row.point for row in rows] != list(index.values()) for rows in summaries.values()):
        raise ValueError("the rows are not the design's points")
    gaps: dict[str, list[Difference]] = {name: [] for name in design.indicators}
    column = design.factor_names.index(design.rivals) if design.rivals else 0
    for fields in _records(differences):
        *others, a, b, name = map(unescape_formula, fields[: width + 2])
        trials, difference, variance, low, high, least, most, verdict = fields[width + 2 :]
        first, second = (index[(*others[:column], level, *others[column:])] for level in (a, b))
        gaps[name].append(
            Difference(
                first,
                second,
                int(trials),
                *(_number(difference), _number(variance), _number(low), _number(high)),
                *(_number(least), _number(most)),
                verdict,
            )
        )
    return Snapshot(summaries, gaps)


def _records(text: str) -> Iterator[list[str]]:
    records = csv.reader(io.StringIO(text, newline=""))
    next(records, None)
    return records


def _number(text: str) -> float | None:
    return float(text) if text else None
