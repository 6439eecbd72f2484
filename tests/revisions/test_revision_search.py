"""Bisection and the steps of a range, on made-up times."""

import numpy as np
import pytest
import tomli_w
from steered import steered

from tuiexp.analysis.views import analyze
from tuiexp.design.status import FAILED


def full_hash(number):
    return f"c{number:06}" + "0" * 33


def answer_for(mean_of, seed=1, *, broken=(), goal="bisect", count=31, slow_share_of=lambda _: 0):
    revisions = [
        {"name": f"c{k:06}", "commit": full_hash(k), "subject": f"S{k}", "parent": full_hash(k - 1)}
        for k in range(count)
    ]
    document = {"indicators": ["wall_time"], "revisions": revisions, "trials": 60}
    if goal:
        document |= {"trials": 100_000, "stop": {"goal": goal}}
    rng = np.random.default_rng(seed)

    def measure(trial, revision):
        number = int(revision[1:])
        times = 0.02 * mean_of(number) * rng.lognormal(0, 0.02, len(trial))
        if share := slow_share_of(number):
            times *= np.where(rng.random(len(trial)) < share, 20, 1)
        return times, np.full(len(trial), FAILED if number in broken else 0)

    return analyze("revisions", steered(tomli_w.dumps(document), measure)[0])


def step_at(commit, ratio=1.1):
    return lambda number: ratio if number >= commit else 1.0


@pytest.mark.parametrize(("commit", "ratio"), [(1, 1.1), (11, 1.1), (16, 0.7), (30, 1.1)])
def test_a_step_is_found_and_few_revisions_are_run(commit, ratio):
    answer = answer_for(step_at(commit, ratio), commit)
    assert answer.sentence.startswith(f"{full_hash(commit)} 'S{commit}'")
    assert f"{'slower' if ratio > 1 else 'faster'} than its parent" in answer.sentence
    assert len(answer.table.rows) <= 8


def test_outliers_do_not_mislead_the_search_unless_they_are_the_change():
    for seed in range(3):
        answer = answer_for(step_at(5), seed, count=9, slow_share_of=lambda _: 0.05)
        assert answer.sentence.startswith(full_hash(5))
    answer = answer_for(lambda _: 1, count=9, slow_share_of=lambda number: 0.15 * (number >= 3))
    assert answer.sentence.startswith(full_hash(3))


def test_revisions_that_fail_are_skipped_and_named_if_they_may_be_the_cause():
    assert "may also be" not in answer_for(step_at(20), broken={15, 16, 17}).sentence
    sentence = answer_for(step_at(15), broken={15, 16}).sentence
    assert sentence.startswith(full_hash(17))
    assert "may also be c000015 and c000016" in sentence
    assert "Choose ends that work" in answer_for(step_at(15), broken={0}).sentence


def test_no_commit_is_blamed_without_a_step():
    assert answer_for(lambda number: 1.0).sentence.startswith("There is no change to find")
    assert answer_for(lambda number: 1 + number / 100).sentence.startswith("The change is gradual")
    assert answer_for(lambda number: 1.05**number).sentence.startswith("The change is gradual")


def test_a_range_names_its_steps_in_commit_order():
    means = {0: 1, 1: 1, 2: 1.5, 3: 9, 4: 1.5, 5: 1.5, 6: 0.75}
    answer = answer_for(means.get, broken={3}, goal=None, count=7)
    slower, faster, failed = answer.sentence.split("; ")
    assert slower.startswith("c000002 'S2' is ")
    assert "slower than its parent" in slower
    assert faster.startswith("c000006 'S6' is 1.99 times faster than its parent")
    assert failed.startswith("c000003 'S3' failed every trial")
    (plot,) = answer.plots
    assert plot.x_rules == (1.5, 5.5)
    assert plot.series[0].x == [0, 1, 2, 4, 5, 6]


def merged_history(mean_of):
    """The main line is 0, 1, 2, 6, 7. The merge 6 brings 3, 4 and 5, which began at 0."""
    parents = {3: 0, 6: 2}
    revisions = [
        {
            "name": f"c{k:06}",
            "commit": full_hash(k),
            "subject": f"S{k}",
            "parent": full_hash(parents.get(k, k - 1)),
            "merged": full_hash(5) if k == 6 else "",
        }
        for k in range(8)
    ]
    document = {"indicators": ["wall_time"], "revisions": revisions, "trials": 100_000}
    rng = np.random.default_rng(1)

    def measure(trial, revision):
        return 0.02 * mean_of(int(revision[1:])) * rng.lognormal(0, 0.02, len(trial))

    trials = steered(tomli_w.dumps(document | {"stop": {"goal": "bisect"}}), measure)[0]
    return analyze("revisions", trials).sentence


def test_the_search_goes_into_a_merged_branch_only_if_the_merge_brought_the_change():
    in_branch = merged_history(step_at(4, 1.5))
    assert in_branch.startswith(full_hash(4)) and "it was merged by c000006" in in_branch
    on_main = merged_history(lambda number: 1.5 if number in (2, 6, 7) else 1)
    assert on_main.startswith(full_hash(2)) and "merged" not in on_main
    # The branch has a small change of its own, which doesn't explain the merge's.
    by_merging = merged_history(lambda number: 2 if number >= 6 else 1.1 if number >= 4 else 1)
    assert by_merging.startswith(full_hash(6)) and "in how it was merged" in by_merging
