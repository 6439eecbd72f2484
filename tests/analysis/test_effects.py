from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import design_of, made_up

from tuiexp.analysis.answer import Heatmap
from tuiexp.design.points import describe_plan


def two_level(names, points=""):
    factors = "\n".join(f"{name} = [-1, 1]" for name in names)
    return f'indicators = ["y"]\n[factors]\n{factors}\n[points]\n{points}'


def by_term(answer, key):
    return {row["term"]: row[key] for row in answer.table.rows}


def test_two_way_anova_by_the_textbook_sums(ask):
    y = np.random.default_rng(1).normal(size=(2, 3, 6)) + np.arange(3)[:, None]
    text = 'indicators = ["y"]\npaired = false\n[factors]\na = [0, 1]\nb = [0, 1, 2]'
    found = ask("effects", made_up(text, lambda a, b: y[a, b]))
    cells, grand = y.mean(axis=2), y.mean()
    a, b = cells.mean(axis=1) - grand, cells.mean(axis=0) - grand
    both = cells - grand - a[:, None] - b
    error = y.var(axis=2, ddof=1).mean()
    f = {"a": 18 * a @ a / error, "b": 6 * b @ b / error, "a:b": 3 * (both**2).sum() / error}
    assert by_term(found, "f") == approx(f)
    assert by_term(found, "p")["a:b"] == approx(stats.f.sf(f["a:b"], 2, 30))
    assert by_term(found, "effect")["a"] == approx(y[1].mean() - y[0].mean())
    (heat,) = (plot for plot in found.plots if isinstance(plot, Heatmap))
    assert np.array(heat.cells) == approx(cells)


def test_two_unequal_groups_get_welchs_test(ask):
    samples = [np.random.default_rng(size).normal(size=size) for size in (4, 20)]
    text = 'indicators = ["y"]\npaired = false\n[factors]\na = [0, 1]'
    (row,) = ask("effects", made_up(text, lambda a: samples[a])).table.rows
    welch = stats.ttest_ind(*samples, equal_var=False)
    assert (row["f"], row["p"]) == approx((welch.statistic**2, welch.pvalue))


@pytest.mark.slow
def test_few_trials_where_the_noise_is_greatest_invent_no_effect(ask):
    rng = np.random.default_rng(1)
    text = 'indicators = ["y"]\npaired = false\n[factors]\na = [1, 2, 3]\nb = [0, 1]'
    runs = (made_up(text, lambda a, b: rng.normal(0, a, 24 // 2**a)) for _ in range(300))
    assert np.mean([any(by_term(ask("effects", r), "significant").values()) for r in runs]) < 0.075


@pytest.mark.parametrize("levels", [["High", "Low"], ["+", "-"], ["off", "on"]])
def test_words_that_name_the_high_level_set_the_sign(ask, levels):
    text = f'indicators = ["y"]\n[factors]\na = {levels}'
    trials = made_up(text, lambda a: np.arange(3.0) + 10 * (a in ("High", "+", "on")))
    assert by_term(ask("effects", trials), "effect") == approx({"a": 10})


def test_paired_effects_are_tested_within_rounds(ask):
    rng = np.random.default_rng(1)
    y = rng.normal(0, 50, 12) + rng.normal(size=(2, 2, 12))
    found = ask("effects", made_up(two_level("ab"), lambda a, b: y[a // 2 + 1, b // 2 + 1]))
    expected = stats.ttest_rel(y[1].mean(axis=0), y[0].mean(axis=0))
    assert by_term(found, "f")["a"] == approx(expected.statistic**2)
    assert by_term(found, "p")["a"] == approx(expected.pvalue)


@pytest.mark.parametrize("paired", ["true", "false"])
@pytest.mark.slow
def test_noise_that_grows_with_a_size_invents_no_interaction(ask, paired):
    rng = np.random.default_rng(1)
    text = f'indicators = ["y"]\npaired = {paired}\n[factors]\na = [0, 1]\nn = "1..1024 x4"'
    runs = (made_up(text, lambda a, n: n * rng.normal(1, 0.1, 10)) for _ in range(300))
    assert np.mean([by_term(ask("effects", run), "p")["a:n"] < 0.05 for run in runs]) < 0.075


def test_the_higher_number_is_the_high_level(ask):
    trials = made_up('indicators = ["y"]\n[factors]\nn = [8, 2]', lambda n: np.full(3, 3.0 * n))
    found = ask("effects", trials)
    assert by_term(found, "effect") == approx({"n": 18})
    assert found.sentence.endswith("going from 2 to 8 raises y by 18.")


def test_lenth_finds_real_effects_and_few_false_ones(ask):
    rng = np.random.default_rng(1)

    def marked(size):
        trials = made_up(two_level("abcd"), lambda a, b, c, d: rng.normal(size * a * b, 1, 1))
        return {
            term for term, mark in by_term(ask("effects", trials), "significant").items() if mark
        }

    assert marked(3) == {"a:b"}
    assert sum(bool(marked(0)) for _ in range(60)) <= 7


def test_the_aliases_of_a_resolution_three_fraction(ask):
    text = two_level("abcdefg", "fraction = 4")
    assert describe_plan(design_of(text)).endswith("2^(7-4), resolution III")
    found = ask("effects", made_up(text, lambda a, b, **_: np.full(1, 5.0 * a * b)))
    aliases = by_term(found, "aliases")
    assert aliases["a"] == "b:d = c:e = f:g" and aliases["d"] == "a:b = c:g = e:f"
    assert set(aliases) == set("abcdefg") and {alias.count("=") for alias in aliases.values()} == {
        2
    }
    assert by_term(found, "effect")["d"] == approx(10)
    assert found.sentence.startswith("d (or its aliases) matters most")


def test_the_aliases_of_a_resolution_five_fraction(ask):
    text = two_level("abcde", "fraction = 1")
    assert describe_plan(design_of(text)).endswith("2^(5-1), resolution V")
    aliases = by_term(ask("effects", made_up(text, lambda a, **_: np.full(1, a))), "aliases")
    assert len(aliases) == 15
    assert all(set(f"{term}:{alias}") == set("abcde:") for term, alias in aliases.items())


def test_aliases_are_found_in_imported_trials_with_their_sign(ask, imported):
    rows = [(a, b, -a * b, 1.5 + a + b / 4) for a, b in product((-1, 1), repeat=2)]
    found = ask("effects", imported([("a", "b", "c", "y"), *rows], "y"))
    assert by_term(found, "aliases") == {"a": "-b:c", "b": "-a:c", "c": "-a:b"}


@pytest.mark.parametrize("trials", [1, 5])
def test_a_latin_hypercube(ask, trials):
    rng = np.random.default_rng(2)
    factors = "\n".join(f'{name} = "0.0..1.0"' for name in "abc")
    text = f'indicators = ["y"]\nseed = 1\n[factors]\n{factors}\n[points]\nlatin = 40'
    found = ask(
        "effects", made_up(text, lambda a, b, c: rng.normal(5 * a + 2 * b * b, 0.1, trials))
    )
    assert [term for term, mark in by_term(found, "significant").items() if mark] == ["a", "b"]
