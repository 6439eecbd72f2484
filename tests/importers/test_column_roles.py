"""What a column holds is decided by how it varies, as well as by its name."""

import random
from itertools import product

import numpy as np
import pytest

from tuiexp.errors import InputError
from tuiexp.importers.options import Unclear
from tuiexp.options import as_flag


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def timed(*levels, seed=1):
    """A row for each combination of these levels, with a time at its end."""
    draw = random.Random(seed)
    return [[*point, round(draw.uniform(1, 2), 4)] for point in product(*levels)]


@pytest.mark.parametrize(
    "name", ["repetition", "rep", "run", "iteration", "Run ID", "fold", "seed"]
)
@pytest.mark.parametrize("start", [0, 1])
def test_a_column_that_counts_repeats(imported, name, start):
    rows = timed("AB", (10, 20), range(start, start + 8))
    random.Random(2).shuffle(rows)
    design = imported(table(f"algorithm,n,{name},seconds", rows)).design
    assert (design.factor_names, design.trials, design.paired) == (("algorithm", "n"), 8, True)


def test_seeds_pair_the_trials_of_an_instance(imported):
    rows = timed("AB", ("berlin", "paris"), (42, 7, 2**70))
    trials = imported(table("solver,city,seed,seconds", rows))
    assert (len(trials.points), trials.design.paired) == (4, True)
    assert trials.rows.columns["seconds"].tolist() == [row[-1] for row in rows]


@pytest.mark.parametrize(
    ("header", "levels", "options"),
    [
        ("algorithm,iteration,seconds", (10, 100, 1000), {}),
        ("algorithm,rep,seconds", (1, 2, 3), {"column": ["rep=factor"]}),
        ("algorithm,threads,seconds", (1, 2, 3), {}),
    ],
)
def test_a_setting_counts_no_repeats(imported, header, levels, options):
    assert (
        imported(table(header, timed("AB", levels)), **options).design.factors[1].levels == levels
    )


def test_any_column_can_be_said_to_count_repeats(imported):
    design = imported(table("rule,k,seconds", timed("AB", "xyz")), column=["K=trial"]).design
    assert (design.factor_names, design.trials) == (("rule",), 3)


def test_iterations_that_converge_are_asked_about(imported):
    rows = [(a, i, 9.5 - i / k) for a, k in (("A", 2), ("B", 4)) for i in range(1, 9)]
    with pytest.raises(Unclear, match="may count steps"):
        imported(table("algorithm,iteration,cost", rows))


@pytest.mark.parametrize(("words", "kind"), [(("true", "false"), "text"), ((1, 0), "count")])
def test_a_true_or_false_result_is_no_factor(imported, words, kind):
    rows = [
        [a, t, words[t in {"A": (3, 5, 8), "B": (2, 6, 9)}[a]], s]
        for a, t, s in timed("AB", range(1, 11))
    ]
    trials = imported(table("algorithm,trial,found,seconds", rows))
    assert (trials.points, trials.design.paired) == ([("A",), ("B",)], True)
    assert trials.indicators["found"].kind == kind and trials.design.indicators[0] == "seconds"


@pytest.mark.parametrize(("misses", "asks"), [((3, 4), False), ((0, 2), False), ((3, 3), True)])
def test_a_true_or_false_result_without_trial_numbers(imported, misses, asks):
    rows = [[a, k >= misses["AB".index(a)], s] for a, k, s in timed("AB", range(10))]
    if asks:
        with pytest.raises(Unclear, match="may be a result"):
            imported(table("algorithm,found,seconds", rows))
    else:
        assert imported(table("algorithm,found,seconds", rows)).points == [("A",), ("B",)]


def test_a_seed_beside_the_trials_number_is_no_result(imported):
    rows = [[a, k, 1000 + 7 * row, s] for row, (a, k, s) in enumerate(timed("AB", (1, 2, 3)))]
    design = imported(table("solver,run,seed,time", rows)).design
    assert (design.factor_names, design.indicators) == (("solver",), ("time",))


def test_a_true_or_false_factor_stays_one(imported):
    text = table("algorithm,cached,trial,seconds", timed("AB", ("true", "false"), (1, 2, 3)))
    assert imported(text).design.factor_names == ("algorithm", "cached")


def test_each_size_may_have_a_number_of_its_own(imported):
    rows = [[a, 100 * k, k, s] for a, k, s in timed("AB", range(1, 6))]
    assert imported(table("algorithm,size,run,time", rows)).design.factor_names == (
        "algorithm",
        "size",
    )


def test_trial_numbers_may_run_on_through_a_factor(imported):
    rows = [[a, 10 ** (t // 4 + 1), t, s] for a, t, s in timed("AB", range(12))]
    design = imported(table("algorithm,n,trial,seconds", rows)).design
    assert (design.factor("n").levels, design.paired) == ((10, 100, 1000), True)


@pytest.mark.parametrize(("role", "points"), [(None, 0), ("factor", 4), ("result", 2)])
def test_a_balanced_column_in_random_order_is_asked_about(imported, role, points):
    modes = iter("xyyxxy" + "yxxyxy")
    text = table(
        "algorithm,trial,mode,seconds",
        [[a, t, next(modes), s] for a, t, s in timed("AB", range(6))],
    )
    if role:
        assert len(imported(text, column=[f"mode={role}"]).points) == points
        return
    with pytest.raises(Unclear) as question:
        imported(text)
    assert "--column mode=result (or factor)" in question.value.message(as_flag)


def test_a_solver_does_not_win_by_finding_nothing(imported):
    text = "problem,solver,runtime,found,gap\np,A,0.1,False,inf\np,B,2,True,0\n"
    text += "q,A,1,True,0.5\nq,B,3,True,NA"
    with pytest.raises(Unclear, match="whether a trial succeeded"):
        imported(text)
    trials = imported(text, column=["found=status"])
    np.testing.assert_array_equal(trials.rows.columns["runtime"], [np.nan, 2, 1, 3])
    assert trials.design.checks.optional == ("gap",)


@pytest.mark.parametrize(
    ("heading", "cells", "options", "statuses"),
    [
        ("success", (1, 1, 0, 1), {}, [0, 0, 1, 0]),
        ("exit_code", (0, 139, 124, 0), {}, [0, 1, 2, 0]),
        ("returncode", (10, 20, 124, 1), {}, [0, 0, 2, 1]),
        ("exit code", (10, 0, 0, 10), {"status": ["10=ok", "0=timeout"]}, [0, 2, 2, 0]),
        ("status", (1, -1, 1, 0), {"status": ["1=ok", "-1=timeout", "0=skipped"]}, [0, 2, 0]),
        ("status", ("ok", "not run", "ER", "ok"), {"status": ["er=failed"]}, [0, 1, 0]),
    ],
)
def test_statuses_as_numbers_and_own_words(imported, heading, cells, options, statuses):
    rows = [[*row, cell] for row, cell in zip(timed("ij", "AB"), cells, strict=True)]
    assert (
        imported(table(f"instance,solver,time,{heading}", rows), **options).rows.status.tolist()
        == statuses
    )


@pytest.mark.parametrize("word", ["-1", "inf", "-", "gave up"])
def test_a_stand_in_for_a_time_is_asked_about(imported, word):
    text = f"instance,solver,time\ni,A,1.5\ni,B,{word}\nj,A,2.5\nj,B,9"
    with pytest.raises(Unclear, match="line 3") as question:
        imported(text)
    assert question.value.subject == word
    trials = imported(text, status=[f"{word}=timeout"], timeout=60)
    assert trials.rows.columns["time"].tolist() == [1.5, 60, 2.5, 9]


@pytest.mark.parametrize(("word", "said"), [("NA", "na"), ("", "empty")])
@pytest.mark.parametrize(
    "layout",
    ["instance,solver,time\ni,A,1.5\ni,B,{}\nj,A,2.5\nj,B,9", "instance,A,B\ni,1.5,{}\nj,2.5,9.0"],
)
@pytest.mark.parametrize("timed_out", [False, True])
def test_a_trial_without_a_value_was_not_run(imported, word, said, layout, timed_out):
    trials = imported(layout.format(word), status=[f"{said}=timeout"] * timed_out, timeout=60)
    assert trials.rows.status.tolist() == ([0, 2, 0, 0] if timed_out else [0, 0, 0])


def test_a_setting_that_one_rival_lacks(imported):
    rows = timed(("greedy,", "tabu,short", "tabu,long"), (1, 2))
    points = imported(table("algorithm,tenure,trial,seconds", rows)).points
    assert points == [("greedy", "(empty)"), ("tabu", "short"), ("tabu", "long")]


def test_a_column_gives_the_time_limit(imported):
    design = imported("instance,solver,time,time_limit\ni,A,1.5,60\ni,B,TO,60").design
    assert (design.limits.timeout, design.indicators) == (60, ("time",))


def test_a_result_differs_between_rivals_where_a_setting_does_not(imported):
    draw = random.Random(1)
    points = [(100, 0.1), (100, 0.2), (500, 0.05)] * 10
    rows = [(*p, a, draw.randint(20, 25) + 4 * "AB".index(a)) for a in "AB" for p in points]
    assert imported(table("size,radius,algorithm,colors", rows)).design.indicators == ("colors",)


@pytest.mark.parametrize("seed", range(12))
def test_random_studies_get_their_true_roles_or_a_question(imported, seed):
    draw = random.Random(seed)
    rows, repeats = [], draw.randint(4, 7)
    for rival, n, k in product("ABC", (10, 40, 90), range(1, repeats + 1)):
        if (rival, n) != ("C", 90) or seed % 2:
            found = draw.choice(["true", "false"])
            rows.append(
                {
                    "solver": rival,
                    "n": n,
                    "run": k,
                    "edges": 3 * n,
                    "hit": found,
                    "steps": draw.randint(1, 9),
                    "time_ms": draw.random(),
                }
            )
    names = draw.sample(list(rows[0]), 7)
    draw.shuffle(rows)
    design = imported(
        table(",".join(names), ([row[name] for name in names] for row in rows))
    ).design
    assert ({*design.factor_names}, design.trials) == ({"solver", "n", "edges"}, repeats)
    assert {*design.indicators} == {"hit", "steps", "time_ms"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": ["secs=result"]}, "Did you mean 'seconds'"),
        ({"column": ["seconds"]}, "lacks a name or an equals sign"),
        ({"column": ["seconds=resul"]}, "Did you mean 'result'"),
        ({"column": ["seconds=ignore"]}, "no column holds numbers"),
        ({"status": ["x=slow"]}, "Choose from ok, failed"),
    ],
)
def test_bad_options(imported, options, message):
    with pytest.raises(InputError, match=message):
        imported("rule,seconds\na,1.5", **options)
