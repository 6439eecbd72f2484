import numpy as np
import pytest
from benchmarks.growth_errors import growth_errors
from benchmarks.growth_predictions import COSTS as PREDICTED
from benchmarks.growth_predictions import STUDIES, prediction_rates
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
    assert all(row["ci_low"] < 0 < row["ci_high"] for row in rows if row["model"] == "constant")
    assert np.mean([row["model"] == "constant" for row in rows]) >= 0.92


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


def timed(cost, levels, noise, trials=10, seed=1, name="seconds"):
    rng = np.random.default_rng(seed)
    text = f'indicators = ["{name}"]\n[factors]\nn = {levels!r}'
    return made_up(text, lambda n: cost(n) * rng.normal(1, noise, trials))


def named(row):
    return {row["model"], *row["alike"].split(", ")} - {None, ""}


def test_an_exponential_with_a_start_up_cost(ask):
    (row,) = ask("growth", timed(lambda n: 2 + 1.02**n, "10..160 x2", 0.04, 5)).table.rows
    assert row["model"] == "exponential"
    exact = ask("growth", grown(lambda n: 50 + 2 ** (n / 4), levels="4..48 step 4"))
    assert exact.table.rows[0]["formula"] == "1 2^(0.25 n) + 50"
    assert exact.sentence.endswith("grows by about 4, on top of a constant.")


@pytest.mark.parametrize("name", ["seconds", "y"])
def test_precise_timings_may_be_a_little_off_their_law(ask, name):
    def cost(n):
        return n * (1 + 0.018 * np.sin(3 * np.log(n)))

    (row,) = ask("growth", timed(cost, "1000..128000 x2", 0.001, name=name)).table.rows
    assert row["model"] == "linear"


def test_a_start_up_that_hides_the_law_is_not_called_constant(ask):
    found = ask("growth", timed(lambda n: 0.05 + 1e-9 * n * n, "100..1600 x2", 0.01), predict=1e4)
    (row,) = found.table.rows
    assert named(row) == set() and row["prediction"] is None
    assert "rises by only" in found.sentence and "Run larger sizes" in found.notes[0]


@pytest.mark.parametrize("levels", ["100..400 step 100", "100..1600 x2"])
def test_no_law_is_named_against_the_slope(ask, levels):
    steepest = {
        "constant": 0,
        "linear": 1,
        "n log n": 1.25,
        "n^1.5": 1.5,
        "quadratic": 2,
        "cubic": 3,
    }
    for seed, power in enumerate(np.linspace(0.2, 3.8, 37)):
        (row,) = ask("growth", timed(lambda n, p=power: n**p, levels, 0.1, 5, seed)).table.rows
        for law in named(row) & steepest.keys():
            assert row["ci_low"] <= steepest[law] + 0.2, (power, law)


@pytest.mark.parametrize("size", ["n", "vertexes"])
def test_the_size_is_not_just_the_factor_with_most_levels(ask, size):
    text = f'indicators = ["seconds"]\n[factors]\n{size} = "1000..8000 x2"\nthreads = "1..16 x2"'
    trials = made_up(text, lambda threads, **n: n[size] ** 2 / threads * np.array([0.99, 1.01]))
    found = ask("growth", trials)
    assert found.sentence.startswith(f"As {size} grows, seconds looks quadratic")
    assert "--along threads" in found.notes[0]


def test_a_prediction(ask):
    found = ask("growth", grown(lambda n: 3 * n * n + 100 * n), predict=65536)
    (row,), truth = found.table.rows, 3 * 65536**2 + 100 * 65536
    assert row["prediction"] == approx(truth)
    assert 0.9 * truth < row["prediction_low"] < truth < row["prediction_high"] < 1.1 * truth
    assert found.sentence.startswith("At n = 65,536, y should be 12,891,")
    assert found.plots[0].series[-1].x == [65536]
    assert {"prediction", "prediction_low", "prediction_high"} <= {*found.table.fields}


def hits_a_wall(n):
    return {"seconds": np.full(3, n if n < 512 else 1e4), "status": np.full(3, 2 * (n >= 512))}


@pytest.mark.parametrize(
    ("trials", "reason"),
    [
        (grown(lambda n: n, levels="2..8 x2"), "4 or more sizes"),
        (grown(lambda n: n * (1 if n <= 512 else 3)), "no law fits"),
        (grown(lambda n: n * np.log(n), 0.1, 3, "1000..1400 step 100"), "factor of 10"),
        (grown(lambda n: 2 ** (n / 3), levels="10..30 step 2"), "factor of 10"),
        (made_up('indicators = ["seconds"]\n[factors]\nn = "8..512 x2"', hits_a_wall), "timed out"),
    ],
)
def test_a_prediction_is_withheld_with_its_reason(ask, trials, reason):
    found = ask("growth", trials, predict=1e6)
    assert found.table.rows[0]["prediction"] is None
    assert found.sentence.startswith("There is no prediction") and reason in found.sentence


@pytest.mark.parametrize("options", [{"predict": 0}, {"predict": np.nan}, {"formula": "a * n"}])
def test_a_prediction_needs_a_size_and_no_formula(ask, options):
    with pytest.raises(InputError, match="predict"):
        ask("growth", grown(np.sqrt), **{"predict": 5} | options)


@pytest.mark.slow
def test_predictions_cover_the_truth_and_are_usually_given():
    studies = list(STUDIES.values())[:2]
    rates = [prediction_rates(cost, study, 60) for cost in PREDICTED.values() for study in studies]
    assert max(rate.missed for rate in rates) <= 0.1
    assert np.mean([rate.given for rate in rates]) >= 0.7


def test_a_curve_that_falls_and_rises_is_told_so(ask):
    found = ask("growth", timed(lambda n: 2 + (n - 5) ** 2 / 2, "1..12", 0.01))
    assert "falls from" in found.sentence and "at n = 5 (the best), then rises" in found.sentence
