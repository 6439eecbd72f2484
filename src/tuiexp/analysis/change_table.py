"""The short table of how rivals differ from their baseline, as for a pull request."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.analysis.formatting.values import mean_cells
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.regression import cleared, one_sided, worse
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.verdicts import EQUIVALENT, HIGHER, LOWER
from tuiexp.design.model import BENCHMARK_FACTOR
from tuiexp.design.revisions.revision import REVISION_FACTOR, WORKING_TREE
from tuiexp.text import MISSING, confidence_level, label

_MOST_UNFOLDED = 8
"""With more rows than this, those without a change are only counted."""
_CHANGE, _VERDICT, _SIZE, _UNCHANGED = "change", "verdict", "\0size", "\0unchanged"


def change_table(comparisons: Sequence[Comparison]) -> tuple[Table, str]:
    """A row for each indicator, setting and rival, and a sentence on any that are left out.

    The first rival is the baseline of each comparison. A change is positive if the value rose.
    """
    with np.errstate(all="ignore"):
        rows = [row for one in comparisons for row in _rows(one, named=len(comparisons) > 1)]
    if not rows:
        return Table((), (), ()), ""
    titles = [title for title in rows[0] if title not in (_SIZE, _UNCHANGED)]
    numeric = titles[-5:-1]
    columns = tuple(Column(title, itemgetter(title), title in numeric) for title in titles)
    unchanged = [row for row in rows if row[_UNCHANGED]]
    if len(rows) <= _MOST_UNFOLDED or len(unchanged) < 2:
        return Table((), rows, columns), ""
    shown = sorted((row for row in rows if not row[_UNCHANGED]), key=itemgetter(_SIZE))
    count = f"{len(unchanged):,} others" if shown else f"All {len(unchanged):,}"
    kinds = " or ".join(dict.fromkeys(row[_VERDICT] for row in unchanged))
    return Table((), shown, columns), f"{count} are {kinds}."


def is_new(comparison: Comparison) -> Flags:
    """For each pair, whether it is at a benchmark that the rival can run and the baseline can't."""
    points, rival, base = comparison.estimates.points, comparison.pairs.a, comparison.pairs.b
    never_ran = (points.failed[base] == points.trials[base]) & (points.trials[base] > 0)
    of_suite = BENCHMARK_FACTOR in comparison.rivals.others
    return np.array(never_ran & points.complete[rival] & of_suite)


def _rows(comparison: Comparison, *, named: bool) -> Iterator[Row]:
    rivals, verdicts, estimates = comparison.rivals, comparison.verdicts, comparison.estimates
    mean, several = mean_cells(estimates.indicator, estimates.points), len(rivals.names) > 2
    is_worse, words = worse(comparison), _verdict_words(comparison)
    for pair, (a, b) in enumerate(zip(verdicts.a.tolist(), verdicts.b.tolist(), strict=True)):
        change, low, high = (100 * (verdicts.ratio[:, pair] - 1)).tolist()
        digits = 0 if high - low >= 4 or abs(change) >= 100 else 1
        ends = f"[{low:+,.{digits}f}, {high:+,.{digits}f}]"
        # Names of the user's get a space, so that none can be taken for another column.
        yield {
            **({"indicator": estimates.indicator.name} if named else {}),
            **{f"{name} ": label(rivals.layout.level(a, name)) for name in rivals.varied_others},
            **({f"{rivals.factor} ": _short_name(rivals, a)} if several else {}),
            f" {_short_name(rivals, b)}": mean(b),
            "rival" if several else f" {_short_name(rivals, a)}": mean(a),
            _CHANGE: f"{change:+,.{digits}f}%" if np.isfinite(change) else MISSING,
            f"{confidence_level(comparison.alpha)} CI": ends
            if np.isfinite(high - low)
            else MISSING,
            _VERDICT: words[pair],
            _SIZE: (not is_worse[pair], -abs(change) if np.isfinite(change) else -np.inf),
            _UNCHANGED: words[pair].startswith(("within", "equal", "not ")),
        }


def _short_name(rivals: Rivals, point: int) -> str:
    """A revision goes without its commit's subject, which the verdict has."""
    if rivals.factor != REVISION_FACTOR:
        return rivals.name(point)
    level = rivals.levels[rivals.rival[point]]
    return "this tree" if level == WORKING_TREE else label(level)


def _verdict_words(comparison: Comparison) -> list[str]:
    verdicts, indicator = comparison.verdicts, comparison.estimates.indicator
    margin = comparison.estimates.margin.describe(indicator.unit)
    higher, lower = ("slower", "faster") if indicator.kind == "time" else (HIGHER, LOWER)
    # Over a sample of instances, what is excluded is known only for them all together.
    no_loss = comparison.conclusive is comparison and cleared(one_sided(comparison))
    words = {
        higher: verdicts.verdict == HIGHER,
        lower: verdicts.verdict == LOWER,
        "new": is_new(comparison),
        "unfinished": ~comparison.complete,
        "equal": verdicts.tied,
        f"within {margin}": verdicts.verdict == EQUIVALENT,
        f"not over {margin} worse": np.broadcast_to(no_loss, len(verdicts.a)),
    }
    return list(map(str, np.select(list(words.values()), list(words), "undecided")))
