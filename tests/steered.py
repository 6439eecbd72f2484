"""Running a design's policy in this process, on made-up trials, and problems to run it on."""

from contextlib import closing

import numpy as np
from support import design_of

from tuiexp.comparison.rows import Rows, joined
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.points import design_points
from tuiexp.harness.batch import blank_outcome
from tuiexp.programs.lookup import program_of
from tuiexp.programs.outcome_columns import batch_of, indicator_columns
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.store.state import State
from tuiexp.store.trials import Trials, in_order
from tuiexp.strategies.policy import policy_class


def steered(text, measure):
    """The trials that the policy asks for, and its closing words.

    `measure(trial, **levels)` gives the first indicator in those trials of a point, or that and
    their statuses.
    """

    def run(design, points, point, trial):
        found = [
            measure(trial[point == one], **dict(zip(design.factor_names, points[one], strict=True)))
            for one in np.unique(point)
        ]
        found = [one if isinstance(one, tuple) else (one, np.zeros(len(one))) for one in found]
        values, status = map(np.concatenate, zip(*found, strict=True))
        return Rows(point, trial, status.astype(np.uint8), {design.indicators[0]: values * 1.0})

    return steered_by(design_of(text), run)


def steered_by(design, run):
    """As `steered`, where `run(design, points, point, trial)` gives the rows of a whole stage."""
    indicators = {name: infer_indicator(name) for name in design.indicators}
    stats = RunningStats(design, design_points(design), indicators)
    policy, parts = policy_class(stats.design)(stats), []
    stats.expect(policy.active)
    while len(policy.active):
        rounds = np.arange(policy.start, min(policy.checkpoint, policy.cap)) + 1
        if len(rounds):
            point, trial = (
                np.repeat(policy.active, len(rounds)),
                np.tile(rounds, len(policy.active)),
            )
            parts.append(run(design, stats.points, point, trial))
            stats.add(parts[-1])
            policy.note(parts[-1])
        if policy.checkpoint > policy.cap:
            break
        policy.next_stage()
    rows = in_order(joined(parts), len(stats.points))
    trials = Trials(
        design.with_points(stats.points),
        stats.points,
        indicators,
        rows,
        False,
        state=State("finished"),
    )
    return trials, policy.ending


def run_program(design, points, point, trial):
    """The rows of a stage from the design's own program, for `steered_by`. It has no noise."""
    order = np.argsort(trial, kind="stable")
    point, trial = point[order], trial[order]
    keys = TrialDraws(design, points).keys(point, trial)
    outcome = blank_outcome(len(point), len(design.indicators), print)
    with closing(program_of(design).open(design)) as session:
        session.run(batch_of(list(map(design.settings, points)), point, trial, keys, {}), outcome)
    return Rows(
        point, trial, np.array(outcome.status, np.uint8), indicator_columns(design, outcome)
    )


def counts_by(trials, factor):
    """How many trials each level of a factor had."""
    column, found = trials.design.factor_names.index(factor), {}
    for point, count in zip(trials.points, np.diff(trials.starts).tolist(), strict=True):
        found[point[column]] = found.get(point[column], 0) + count
    return found
