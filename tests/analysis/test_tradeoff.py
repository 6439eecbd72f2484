import numpy as np
import pytest
from pytest import approx
from support import made_up

from tuiexp.errors import InputError

RIVALS = {"quick": (1, 0.6), "fair": (2, 0.8), "slow": (8, 0.95), "poor": (4, 0.7)}


def study(rivals=RIVALS, second="accuracy", more="", noise=0.01, trials=20, seed=1):
    rng = np.random.default_rng(seed)
    text = f'indicators = ["seconds", "{second}"]\n[factors]\nsolver = {list(rivals)}\n{more}'

    def measure(solver, **others):
        seconds, quality = rivals[solver]
        scale = np.prod([len(str(level)) for level in others.values()])
        spread = rng.normal(1, noise, (2, trials))
        return {"seconds": scale * seconds * spread[0], second: quality * spread[1]}

    return made_up(text, measure)


def dominated(found):
    return {row["solver"]: row["dominated_by"] for row in found.table.rows}


def test_the_front_and_the_dominated(ask):
    found = ask("tradeoff", study())
    assert dominated(found) == {"quick": "", "fair": "", "poor": "fair", "slow": ""}
    assert found.sentence == (
        "On seconds and accuracy: quick, fair and slow are on the front; poor is dominated by fair."
    )
    stairs, *marks = found.plots[0].series
    assert stairs.x == approx([1, 2, 2, 8, 8], rel=0.02)
    assert stairs.y == approx([0.6, 0.6, 0.8, 0.8, 0.95], rel=0.02)
    row = found.table.rows[0]
    assert (marks[0].low, marks[1].x) == ([row["y_low"]], [row["x_low"], row["x_high"]])


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_a_plain_computation(ask, seed):
    rng = np.random.default_rng(seed)
    rivals = {f"r{k}": (int(s), int(q)) for k, (s, q) in enumerate(rng.integers(1, 6, (14, 2)))}
    found = dominated(ask("tradeoff", study(rivals, "loss", noise=0)))
    for name, own in rivals.items():
        beaten_by = [n for n, o in rivals.items() if o != own and o[0] <= own[0] and o[1] <= own[1]]
        assert found[name] == "; ".join(beaten_by)


def test_noise_dominates_nobody(ask):
    equal = dict.fromkeys("abc", (1, 0.5))
    runs = [ask("tradeoff", study(equal, noise=0.2, seed=seed)) for seed in range(20)]
    assert not any(any(dominated(found).values()) for found in runs)
    assert any("not shown to be" in found.sentence for found in runs)


def test_an_unknown_direction_is_asked_for(ask):
    trials = study(second="q")
    with pytest.raises(InputError, match="lower or a higher q"):
        ask("tradeoff", trials)
    assert dominated(ask("tradeoff", trials, better="higher"))["poor"] == "fair"
    assert dominated(ask("tradeoff", trials, better="q=lower"))["fair"] == "quick"


def test_instances_are_pooled_and_other_factors_have_their_own_fronts(ask):
    files = [f"{'x' * k}.cnf" for k in range(1, 13)]
    pooled = ask("tradeoff", study(more=f"file = {files}", trials=1))
    assert dominated(pooled)["poor"] == "fair" and len(pooled.table.rows) == 4
    assert pooled.table.rows[0]["x"] == approx(10.5, rel=0.02)
    assert pooled.table.rows[0]["x_low"] == approx(10.5 - 2.201 * (13 / 12) ** 0.5, rel=0.03)
    apart = ask("tradeoff", study(more="level = [1, 100]"))
    assert (len(apart.table.rows), len(apart.plots)) == (8, 2)
    assert "--factor solver,level" in apart.notes[-1]


def test_combinations_of_factors_can_be_the_rivals(ask):
    found = ask("tradeoff", study(more="level = [1, 100]"), factor="solver,level")
    rows = {row["solver, level"]: row["dominated_by"] for row in found.table.rows}
    assert len(rows) == 8 and "fair (level = 1)" in rows["quick (level = 100)"]


def test_a_rival_with_failures_is_not_on_the_front(ask):
    def measure(solver):
        status = np.arange(10) % 2 * (solver == "flaky")
        values = np.where(status, np.nan, 1.0 + (solver != "flaky") + np.arange(10) / 100)
        return {"seconds": values, "loss": values, "status": status}

    text = 'indicators = ["seconds", "loss"]\n[factors]\nsolver = ["flaky", "steady"]'
    rows = ask("tradeoff", made_up(text, measure)).table.rows
    assert [(row["solver"], row["standing"]) for row in rows] == [
        ("steady", "on the front"),
        ("flaky", "unfinished"),
    ]


@pytest.mark.parametrize(("against", "message"), [("seconds", "both"), ("nothing", "nothing")])
def test_refusals(ask, against, message):
    with pytest.raises(InputError, match=message):
        ask("tradeoff", study(), against=against)
