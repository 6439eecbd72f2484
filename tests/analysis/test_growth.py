import numpy as np
import pytest
from benchmarks.growth_errors import growth_errors
from pytest import approx
from support import made_up

from tuiexp.errors import InputError

COSTS = {
    "constant": lambda n: 7,
    "logarithmic": lambda n: 3 * np.log(n) + 1,
    "square root": np.sqrt,
    "linear": lambda n: 2 * n + 50,
    "n log n": lambda n: n * np.log2(n),
    "quadratic": lambda n: n * (n - 1) / 2,
    "cubic": lambda n: n**3,
    "exponential": lambda n: 1.002**n,
    "power law": lambda n: n**2.807,
    "decreasing": lambda n: 1 / n,
}


def grown(cost, noise=0.0, trials=10, levels="16..8192 x2", seed=1, shared=0.0, paired=True):
    rng = np.random.default_rng(seed)
    common = rng.normal(0, shared, trials)
    text = f'indicators = ["y"]\npaired = {str(paired).lower()}\n[factors]\nn = "{levels}"'
    return made_up(text, lambda n: cost(n) * (rng.normal(1, noise, trials) + common * np.log(n)))


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("model", COSTS)
def test_each_model_is_recognised(ask, model, noise):
    (row,) = ask("growth", grown(COSTS[model], noise)).table.rows
    assert (row["model"], row["alike"]) == (model, "")


@pytest.mark.parametrize(
    "options",
    [{}, {"paired": False}, {"trials": 1}, {"shared": 0.02}],
    ids=["paired", "unpaired", "one trial", "correlated"],
)
@pytest.mark.slow
def test_a_noisy_constant_is_not_logarithmic(ask, options):
    runs = (grown(COSTS["constant"], 0.05, seed=seed, **options) for seed in range(150))
    rows = [ask("growth", trials).table.rows[0] for trials in runs]
    assert np.mean([row["ci_low"] < 0 < row["ci_high"] for row in rows]) == approx(0.95, abs=0.04)
    assert np.mean([row["model"] == "constant" for row in rows]) >= 0.97


def test_models_that_a_narrow_range_cannot_part_are_named(ask):
    found = ask("growth", grown(COSTS["n log n"], 0.05, 3, "1000..2000 step 250"))
    (row,) = found.table.rows
    assert {"linear", "n log n"} <= {row["model"], *row["alike"].split(", ")}
    assert "double n further" in found.notes[0]


@pytest.mark.parametrize("trials", [1, 5])
def test_a_large_constant_term_hides_no_growth(ask, trials):
    (row,) = ask("growth", grown(lambda n: 1e5 + n, trials=trials)).table.rows
    assert row["model"] == "linear"


def test_wrong_laws_are_rare_and_right_ones_usual():
    for rates in growth_errors(runs=200).values():
        assert rates.wrong <= 0.01 and rates.power >= 0.97


def test_a_lower_order_term_is_fitted_and_drawn(ask):
    found = ask("growth", grown(lambda n: n * n + 10000 * n, levels="64..4096 x2"))
    assert found.sentence == "As n grows, y looks quadratic, with a linear term."
    (row,) = found.table.rows
    assert (row["alike"], row["formula"]) == ("", "1 n^2 + 10000 n")
    (marks, curve), (_, per_size) = found.plots[0].series, found.plots[2].series
    x = np.array(curve.x)
    assert (marks.style, curve.style, x[0], x[-1]) == ("points", "curve", 64, 4096)
    assert curve.y == approx(x * x + 10000 * x) and per_size.y == approx(x + 10000)


@pytest.mark.parametrize("trials", [1, 5])
def test_no_law_fits_a_step(ask, trials):
    found = ask("growth", grown(lambda n: n * (1 if n <= 512 else 3), trials=trials))
    (row,) = found.table.rows
    assert (row["model"], row["alike"], row["last_exponent"]) == (None, "", approx(1))
    assert found.sentence.endswith("no growth law; over the last doubling its exponent is 1.00.")
    assert [series.style for series in found.plots[0].series] == ["line"]


def test_each_curve_has_only_an_exponent_that_suits_its_law(ask):
    costs = {
        "pure": lambda n: n * n,
        "mixed": lambda n: n * n + 1e4 * n,
        "step": lambda n: 1 + (n > 99),
    }
    text = f'indicators = ["y"]\n[factors]\nalg = {list(costs)}\nn = "64..4096 x2"'
    found = ask("growth", made_up(text, lambda alg, n: np.full(2, costs[alg](n))))
    assert found.sentence == (
        "As n grows, y looks quadratic for pure (exponent 2.00) and mixed (with a linear term); "
        "it fits no growth law for step (exponent 0.00 over the last doubling)."
    )


@pytest.mark.parametrize("along", [None, "N"])
def test_a_word_among_the_sizes_is_left_out(ask, along):
    text = 'indicators = ["y"]\n[factors]\nn = [8, 64, 512, 4096, "none"]'
    found = ask("growth", made_up(text, lambda n: np.full(2, 5 if n == "none" else n)), along=along)
    assert found.table.rows[0]["model"] == "linear" and "n is not a number" in found.notes[0]


def test_an_exponential_is_told_by_its_doubling(ask):
    found = ask("growth", grown(lambda n: 2 ** (n / 3), levels="10..30 step 2"))
    assert found.sentence.endswith("exponential, doubling each time n grows by about 3.")


def test_the_doubling_table(ask):
    found = ask("growth", grown(lambda n: n * n, levels="2..8 x2"))
    rows = found.more_tables[-1].rows
    assert [(r["ratio"], r["increment"], r["per_size"]) for r in rows[1:]] == [
        (4, 12, 4),
        (4, 48, 8),
    ]
    assert found.sentence == "As n grows, y looks quadratic, with exponent 2.0000."
    assert "heuristic" in found.method and "Residuals" in found.plots[1].title


def test_levels_with_timeouts_never_flatten_the_curve(ask):
    def measure(n):
        return {"seconds": np.full(3, min(n * n, 300.0)), "status": np.full(3, 2 * (n > 16))}

    found = ask("growth", made_up('indicators = ["seconds"]\n[factors]\nn = "2..256 x2"', measure))
    assert found.table.rows[0]["exponent"] == approx(2) and "left out" in found.sentence


def test_a_cost_model(ask):
    rng = np.random.default_rng(1)

    def measure(n):
        compares, moves = rng.integers(n, 3 * n, (2, 50))
        seconds = (2e-9 * compares + 5e-9 * moves) * rng.normal(1, 0.01, 50)
        return {"seconds": seconds, "compares": compares, "moves": moves}

    text = 'indicators = ["seconds", "compares", "moves"]\n[factors]\nn = [100, 1000]'
    found = ask("growth", made_up(text, measure), formula="a * compares + b * moves")
    for row, true in zip(found.table.rows, (2e-9, 5e-9), strict=True):
        assert 0.95 * true < row["ci_low"] < true < row["ci_high"] < 1.05 * true
    assert " ns and b = " in found.sentence


def test_the_designs_formula_is_the_default_for_its_first_indicator(ask):
    text = 'indicators = ["y"]\n[factors]\nn = "8..256 x2"\n[outputs]\nformula = "a * n^2"'
    trials = made_up(text, lambda n: n * n * np.array([2.9, 3, 3.1]))
    assert ask("growth", trials).table.rows[0]["estimate"] == pytest.approx(3)
    assert ask("growth", trials, formula="none").table.rows[0]["model"] == "quadratic"
    assert ask("growth", trials, indicator="y / n").table.rows[0]["model"] == "linear"


@pytest.mark.parametrize("scale", [3e-9, 3, 3e6])
def test_a_nonlinear_formula(ask, scale):
    rows = ask("growth", grown(lambda n: scale * n**1.7, 1e-4), formula="a * n^b").table.rows
    assert [row["estimate"] for row in rows] == approx([scale, 1.7], rel=2e-3)


def test_each_curve_gets_its_own_coefficients(ask):
    text = 'indicators = ["y"]\n[factors]\nalg = ["p", "qq"]\nn = [1, 2, 4]'
    trials = made_up(text, lambda alg, n: np.full(2, len(alg) * n))
    found = ask("growth", trials, formula="a * n")
    rows, curves = found.table.rows, found.plots[0].series[1::2]
    assert {curve.name: curve.y[-1] for curve in curves} == approx({"p": 4, "qq": 8})
    assert {row["alg"]: row["estimate"] for row in rows} == approx({"p": 1, "qq": 2})


@pytest.mark.parametrize(
    ("trials", "formula", "message"),
    [
        (grown(np.sqrt, levels="1..2"), None, "3 or more levels"),
        (grown(lambda n: 0), None, "above zero"),
        (grown(np.sqrt), "a * n + b * n", "move in step"),
        (grown(np.sqrt), "a * size", "unknown name 'size'"),
        (grown(np.sqrt), "2 * n", "coefficients, not 0"),
        (grown(np.sqrt), "a * log(n - 16)", "no value in some trials"),
    ],
)
def test_refusals(ask, trials, formula, message):
    with pytest.raises(InputError, match=message):
        ask("growth", trials, formula=formula)
