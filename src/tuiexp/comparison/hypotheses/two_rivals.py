"""Testing the hypotheses about two rivals: their order, their equality, and their crossover."""

import math
from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np

from tuiexp.comparison.crossings import levels_of, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PairEstimates, PointEstimates
from tuiexp.comparison.hypotheses.cases import Case, Verdict, room_in, verdict_on
from tuiexp.comparison.hypotheses.evidence import OVER_INSTANCES, UNFINISHED, Evidence
from tuiexp.comparison.instances import InstanceTable
from tuiexp.comparison.rivals import Rivals
from tuiexp.design.hypotheses import Subject
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ratios import fieller
from tuiexp.text import label

_CLEARLY_POSITIVE = 10
"""A mean of so many standard errors is far enough from zero to divide by."""


class PairTest:
    """Tests one hypothesis, so that its verdict is false with a chance of at most alpha."""

    def __init__(self, subject: Subject, evidence: Evidence, alpha: float) -> None:
        self._subject, self._expected = subject, subject.expected
        self._evidence, self._alpha = evidence, alpha

    def cases(self) -> list[Case]:
        if not (comparison := self._comparison()):
            obstacle = "These rivals have no setting in common."
            return [Case((), "undecided", self._ratio_name, obstacle=obstacle)]
        if self._expected.form == "crossover":
            return list(self._crossovers(comparison))
        sample = comparison.conclusive.sample
        return list(self._over_instances(sample) if sample else self._ratios(comparison))

    @property
    def _ratio_name(self) -> str:
        return f"{self._expected.a} / {self._expected.b}"

    @property
    def _kept(self) -> Indexes:
        return np.array([*self._subject.a, *self._subject.b], np.intp)

    def _comparison(self) -> Comparison | None:
        """That of the hypothesis's own points, which are numbered as in `_kept`."""
        if not (whole := self._evidence.of_rivals):
            return None
        kept, layout = self._kept, whole.rivals.layout
        rivals = Rivals(
            replace(layout, points=[layout.points[p] for p in kept]), whole.rivals.factor
        )
        own = {
            field.name: getattr(whole.points, field.name)[kept] for field in fields(whole.points)
        }

        def pairs(a: Indexes, b: Indexes) -> PairEstimates:
            return replace(whole.pairs(kept[a], kept[b]), a=a, b=b)

        suited = None if whole.suited_means is None else whole.suited_means[kept]
        estimates = replace(
            whole, rivals=rivals, points=PointEstimates(**own), pairs=pairs, suited_means=suited
        )
        return Comparison(estimates, self._alpha, every_pair=True) if rivals.pair_count else None

    def _meetings(self, rivals: Rivals, of_a: set[int]) -> tuple[Indexes, Indexes]:
        """The points of a and of b that share a setting."""
        met = [(a, b) for own in rivals.members for a in own for b in own if a in of_a]
        a, b = np.array([pair for pair in met if pair[1] not in of_a], np.intp).reshape(-1, 2).T
        return a, b

    def _range_of_gap(self, margin: float) -> tuple[float, float, float]:
        """The factor k, and the range in which a - k * b is expected."""
        expected = self._expected
        if expected.form == "equal":
            return 1.0, -margin, margin
        lower = expected.high < math.inf
        factor = expected.high if lower else expected.low
        margin = margin if factor == 1 else 0.0  # a stated factor takes the margin's place
        return (factor, -math.inf, -margin) if lower else (factor, margin, math.inf)

    def _verdict_on_gap(self, low: float, high: float, least: float, most: float) -> Verdict:
        if least == most == 0:  # without a margin, only a tie in every round is equality
            return "supported" if low == high == 0 else "refuted" if low * high > 0 else "undecided"
        return verdict_on(low, high, least, most)

    def _ratios(self, comparison: Comparison) -> Iterator[Case]:
        estimates, means = comparison.estimates, comparison.estimates.points.capped
        pairs = estimates.pairs(*self._meetings(comparison.rivals, {*range(len(self._subject.a))}))
        intervals = self._evidence.intervals(self._alpha, len(pairs.a))
        for pair, sides in enumerate(zip(pairs.a, pairs.b, strict=True)):
            a, b = self._kept[list(sides)].tolist()
            factor, least, most = self._range_of_gap(estimates.margin.at(pairs.smaller[pair]))
            gap, low, high = intervals.of_gap(pairs, pair, factor)
            if low < high:
                (a_below, a_above), (b_below, b_above) = map(
                    intervals.skew_allowance, (means[side] for side in sides)
                )
                low, high = low - a_below - factor * b_above, high + a_above + factor * b_below
            low, high = self._evidence.censored(low, high, [a], [b])
            verdict = self._verdict_on_gap(low, high, least, most)
            obstacle = self._evidence.obstacle([a, b])
            if least == most:
                obstacle = "Without a margin, equality can't be shown. Set outputs.margin."
            case = Case((a, b), verdict, "", gap.mean, low, high, self._evidence.indicator.unit)
            case = replace(case, room=room_in(gap.mean, least, most), noise=gap, obstacle=obstacle)
            yield self._as_ratio(case, pairs, pair, factor)

    def _as_ratio(self, case: Case, pairs: PairEstimates, pair: int, factor: float) -> Case:
        """A case of a - factor * b as one of a / b, if both means are clearly positive."""
        a, b = pairs.first[pair], pairs.second[pair]
        if a.mean > 0 and b.mean > _CLEARLY_POSITIVE * np.nan_to_num(b.error):
            ratio = a.mean / b.mean
            low, high = (factor + end / b.mean for end in (case.low, case.high))
            if case.noise and case.noise.error > 0 and math.isfinite(low + high):
                reaches = (
                    np.abs(np.array([case.low, case.high]) - case.noise.mean) / case.noise.error
                )
                low = fieller(a, b, pairs.difference[pair], reaches[0])[1]
                high = fieller(a, b, pairs.difference[pair], reaches[1])[2]
            return replace(
                case, quantity=self._ratio_name, estimate=ratio, low=low, high=high, unit=""
            )
        return replace(case, quantity=self._gap_name(factor))

    def _over_instances(self, table: InstanceTable) -> Iterator[Case]:
        """By the geometric mean of the instances' ratios, or else by their differences."""
        evidence, margin = self._evidence, self._evidence.rules.margin
        a, b = self._meetings(table.rivals, set(table.row[: len(self._subject.a)].tolist()))
        logs, finished = not np.isnan(table.logs).all(), (table.ok[a] > 0) | (table.ok[b] > 0)
        pairs = table.paired(table.logs if logs else table.values, a, b, finished)
        scores = table.paired(table.penalised(table.score.penalty), a, b)
        intervals = evidence.intervals(self._alpha, len(a), over_instances=True)
        for pair, rows in enumerate(zip(a, b, strict=True)):
            smaller = scores.smaller[pair]
            own = np.log1p(margin.at(smaller) / smaller) if logs else margin.at(smaller)
            factor, least, most = self._range_of_gap(float(own))
            shift = math.log(factor) if logs else 0.0
            gap, low, high = intervals.of_gap(pairs, pair, 1.0 if logs else factor)
            verdict = self._verdict_on_gap(low - shift, high - shift, least, most)
            score_gap = scores.first.mean[pair] - factor * scores.second.mean[pair]
            opposed = score_gap * (low - shift) < 0 and score_gap * (high - shift) < 0
            obstacle = OVER_INSTANCES
            if not table.ranking.may_win[list(rows)].all():
                verdict, obstacle = "undecided", UNFINISHED
            elif opposed and table.score.kind in ("par", "arithmetic"):
                verdict, obstacle = "undecided", "The score and most instances point opposite ways."
            points = tuple(self._kept[np.isin(table.row, rows)].tolist())
            room = room_in(gap.mean - shift, least, most)
            case = Case(points, verdict, self._ratio_name, room=room, obstacle=obstacle)
            if logs:
                estimate, low, high = np.exp([gap.mean, low, high]).tolist()
                yield replace(case, estimate=estimate, low=low, high=high)
            else:
                case = replace(case, estimate=gap.mean, low=low, high=high)
                yield replace(case, quantity=self._gap_name(factor), unit=evidence.indicator.unit)

    def _gap_name(self, factor: float) -> str:
        return (
            f"{self._expected.a} - {'' if factor == 1 else f'{label(factor)} * '}{self._expected.b}"
        )

    def _crossovers(self, comparison: Comparison) -> Iterator[Case]:
        """The rivals cross between levels that are decided either way, and nowhere more exactly."""
        size, least, most = str(self._evidence.layout.size), self._expected.low, self._expected.high
        x, pairs, verdicts = levels_of(comparison, size), comparison.pairs, comparison.verdicts
        for curve in rival_curves(comparison, size):
            points = tuple(self._kept[[*pairs.a[curve.pairs], *pairs.b[curve.pairs]]].tolist())
            case = Case(points, "undecided", f"crossover at {size}")
            levels = x[curve.pairs]
            first = levels[levels <= least].max(initial=levels.min())
            last = levels[levels >= most].min(initial=levels.max())
            around = [pair for pair in curve.pairs if first <= x[pair] <= last]
            undecided = [pair for pair in around if pair not in curve.decided]
            overlapping = [c for c in curve.crossings if c.low < most and c.high > least]
            inside = [c for c in overlapping if least <= c.low and c.high <= most]
            if shown := [*inside, *overlapping, *curve.crossings][:1]:
                case = replace(
                    case, estimate=shown[0].estimate, low=shown[0].low, high=shown[0].high
                )
            sides = {int(comparison.rivals.rival[verdicts.winner[pair]]) for pair in around}
            one_way = first <= least and last >= most and not undecided and len(sides) == 1
            open_pairs = [pair for pair in undecided if verdicts.open[pair] & ~verdicts.tied[pair]]
            if inside:
                case = replace(case, verdict="supported")
            elif one_way or (curve.crossings and not overlapping and not undecided):
                case = replace(case, verdict="refuted")
            elif not open_pairs:
                ends = f"{size} = {least:.12g} and {most:.12g}"
                obstacle = self._evidence.obstacle(points) or f"It needs the levels {ends}."
                case = replace(case, obstacle=obstacle)
            # The verdict rests on the outermost levels in the range, or on those around it.
            within = [pair for pair in around if least <= x[pair] <= most]
            ends_of = within if len(within) > 1 else around
            gaps = [pairs.difference[pair] for pair in (ends_of[0], ends_of[-1])]
            hardest = min(gaps, key=lambda gap: abs(gap.mean) / gap.error)
            yield replace(case, room=abs(hardest.mean), noise=hardest)
