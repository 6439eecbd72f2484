import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import made_up, run_design

from tuiexp.analysis.views import Request
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError
from tuiexp.store.state import State

RACE = 'program = "p"\nindicators = ["seconds"]\nseed = 1\n{}\n[factors]\nalg = ["a", "b"]\n{}'


def race(measure, factors="", top=""):
    return made_up(RACE.format(top, factors), measure)


def suggested(trials, start, **options):
    (found,) = (s for s in next_designs(trials, Request.of(**options)) if s.title.startswith(start))
    return found


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.slow
def test_designs_sized_for_80_percent_power_reach_it(paired):
    rng, test, wins = np.random.default_rng(1), stats.ttest_rel if paired else stats.ttest_ind, 0
    for _ in range(500):
        pilot = race(lambda alg: rng.normal(size=12), top=f"paired = {str(paired).lower()}")
        size = next_designs(pilot, Request.of(difference="0.6"))[0].design.trials
        wins += test(rng.normal(0.6, 1, size), rng.normal(size=size)).pvalue < 0.05
    assert wins / 500 == approx(0.8, abs=0.05)


def test_a_precision_with_its_time_and_disk(ask):
    rng = np.random.default_rng(1)
    pilot = race(lambda alg: rng.normal(10, 1, 5000))
    pilot = replace(pilot, state=State(done=10_000, seconds=100.0, bytes=300_000))
    found = ask("plan", pilot, precision="0.5%")
    for row in found.table.rows:
        assert row["trials_needed"] == approx((1.96 / 0.05) ** 2, rel=0.05)
        assert (row["seconds"], row["bytes"]) == approx(row["trials_needed"] * np.array([0.02, 60]))
    assert "to within 0.5% takes 1,5" in found.sentence and "about 31 s" in found.sentence


def test_an_idle_factor_is_held_and_one_that_a_size_dwarfs_is_kept(ask):
    rng = np.random.default_rng(1)
    factors = "n = [1, 100, 10000]\nidle = [1, 2, 3]\nsmall = [2, 3]"
    pilot = race(lambda alg, n, idle, small: n * small * rng.normal(1, 0.02, 20), factors)
    assert "Too little depends on idle to keep it" in ask("plan", pilot).notes[0]
    levels = {f.name: f.levels for f in suggested(pilot, "Leave out").design.factors}
    assert (levels["idle"], levels["small"]) == ((2,), (2, 3))


def test_levels_too_easy_or_too_hard(ask):
    rng = np.random.default_rng(1)

    def measure(alg, n):
        values = {1: np.ones(20), 2: rng.random(20), 3: np.full(20, 9.0)}[n]
        return {"seconds": values, "status": np.full(20, 2 * (n == 3))}

    pilot = race(measure, "n = [1, 2, 3]", "timeout = 9")
    notes = " ".join(ask("plan", pilot).notes)
    assert "can't be told apart at n = 1: they tie" in notes
    assert "can't be told apart at n = 3: most trials" in notes
    assert suggested(pilot, "Leave out").design.factor("n").levels == (2,)
    assert suggested(pilot, "Allow").design.limits.timeout == 36


def test_every_next_design_has_a_fresh_seed_and_a_fixed_size():
    rng = np.random.default_rng(1)
    pilot = race(lambda alg, n: rng.normal(n, 1, 30), 'n = "8..64 x2"\n[stop]\ndecided = true')
    designs = [one.design for one in next_designs(pilot, Request())]
    assert len(designs) > 2 and not any(d.seed == 1 or strategy_of(d).stops_early for d in designs)
    assert suggested(pilot, "Double").design.factor("n").levels == (8, 16, 32, 64, 128, 256)


def test_decimal_levels_are_narrowed_within_their_range():
    rng = np.random.default_rng(1)
    pilot = race(
        lambda alg, p: rng.normal(9 + (p - 0.95) * (alg == "a"), 0.01, 30),
        'p = "0.1..1.0 step 0.1"',
        "outputs.margin = 0",
    )
    levels = suggested(pilot, "Narrow").design.factor("p").levels
    assert (levels[0], levels[1], levels[-1]) == (0.9, 0.91, 1.0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"power": 80.0}, "Use one like 0.8"),
        ({"precision": "5"}, "1%"),
        ({"difference": "0"}, "above 0"),
    ],
)
def test_refusals(ask, options, message):
    with pytest.raises(InputError, match=message):
        ask("plan", race(lambda alg: np.arange(5.0)), **options)


def test_the_command_writes_a_runnable_design_and_replaces_none(command):
    Path("own.py").write_text("def cost(rng, n):\n    return rng.normal(n)\n")
    run_design('program = "own.py:cost"\nindicators = ["y"]\n[factors]\nn = [5, 9]', "pilot")
    Path("pilot-next.toml").write_text("mine")
    assert "Wrote pilot-next-2.toml" in command("plan", "pilot", "--precision", "2%").stderr
    assert "exists already" in command("plan", "pilot", "-o", "pilot-next.toml", status=2).stderr
    assert "no design 9" in command("plan", "pilot", "--choose", 9, status=2).stderr
    assert Path("pilot-next.toml").read_text() == "mine"
    command("plan", "pilot", "--out", "elsewhere/next.toml")
    command("check", "elsewhere/next.toml")
    assert 100 < tomllib.loads(Path("pilot-next-2.toml").read_text())["trials"] < 1500
