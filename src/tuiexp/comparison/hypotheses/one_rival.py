"""Testing the hypotheses about one rival: a bound on its mean, and its growth exponent."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiexp.comparison.hypotheses.cases import Case, room_in, verdict_on
from tuiexp.comparison.hypotheses.evidence import OVER_INSTANCES, Evidence
from tuiexp.design.hypotheses import MIN_SIZES, Subject
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.stats.estimate import estimate_mean
from tuiexp.stats.growth_slope import log_log_slope, slope_weights
from tuiexp.stats.joint_means import JointMeans


def bound_cases(subject: Subject, evidence: Evidence, alpha: float) -> Iterator[Case]:
    """A case for each point or, where there are enough instances, for the mean over them."""
    groups, expected = evidence.grouped(subject.a, evidence.layout.instances), subject.expected
    if not (pooled := min(map(len, groups)) >= MIN_INSTANCES):
        groups = [[point] for point in subject.a]
    intervals, means = (
        evidence.intervals(alpha, len(groups), over_instances=pooled),
        evidence.points.capped,
    )
    for points in groups:
        mean = estimate_mean(means.mean[points]) if pooled else means[points[0]]
        low, high = evidence.censored(*intervals.around(mean), points)
        yield Case(
            tuple(points),
            verdict_on(low, high, expected.low, expected.high),
            f"mean {evidence.indicator.name}",
            mean.mean,
            low,
            high,
            evidence.indicator.unit,
            room_in(mean.mean, expected.low, expected.high),
            mean,
            evidence.obstacle(points) or (OVER_INSTANCES if pooled else ""),
        )


def exponent_cases(subject: Subject, evidence: Evidence, alpha: float) -> Iterator[Case]:
    """A case for each curve: the slope of its log mean against its log size."""
    layout, means, expected = evidence.layout, evidence.points.capped, subject.expected
    curves = evidence.grouped(subject.a, layout.size)
    intervals = evidence.intervals(alpha, len(curves))
    for points in curves:
        case = Case(tuple(points), "undecided", "exponent", obstacle=evidence.obstacle(points))
        sizes = np.array([layout.level(point, str(layout.size)) for point in points], float)
        if len(points) < MIN_SIZES or (sizes <= 0).any() or (means.mean[points] <= 0).any():
            what = f"An exponent needs {MIN_SIZES} or more sizes, and sizes and means above zero."
            case = replace(case, obstacle=what)
        if case.obstacle or np.isnan(means.mean[points]).any():
            yield case
            continue
        # Running estimates don't follow pairs of sizes, so the sizes count as independent.
        joint, curve = JointMeans(means, None), np.array([points])
        slope = log_log_slope(sizes, curve, joint)[0]
        noise = joint.contrast(curve, slope_weights(sizes) / means.mean[curve])[0]
        # A bend in the curve widens the interval, but doesn't change from one look to the next.
        level = intervals.level(noise.count)
        half = np.fmax(slope.half_width(intervals.alpha), noise.half_width(level))
        half = math.nan if math.isnan(level) else half
        low, high = float(slope.mean - half), float(slope.mean + half)
        room = room_in(slope.mean, expected.low, expected.high)
        bends = slope.error > noise.error * (1 + 1e-6) and half >= abs(room)
        yield replace(
            case,
            verdict=verdict_on(low, high, expected.low, expected.high),
            estimate=slope.mean,
            low=low,
            high=high,
            room=room,
            noise=noise,
            obstacle="The curve is no straight line on log axes. Use larger sizes."
            if bends
            else "",
        )
