import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support import made_up


def test_four_pairs_in_one_order_prove_nothing(ask):
    columns = {"a": np.array([1.1, 2.3, 3.2, 4.9]), "b": np.array([2.5, 2.7, 9.1, 9.3])}
    found = ask("correlation", made_up('indicators = ["a", "b"]', lambda: dict(columns)))
    spearman, kendall, _ = found.table.rows
    assert [spearman["p"], kendall["p"]] == approx([2 / 24, 2 / 24])
    assert spearman["ci_low"] < 0 < spearman["ci_high"] == approx(1)
    assert found.sentence.startswith("Undecided") and "p = 0.083 from 4 trials" in found.sentence


def test_a_perfect_correlation_holds_over_shared_rounds(ask):
    trials = made_up('indicators = "c"\n[factors]\nn = "4..64 x2"', lambda n: np.full(2, n * n))
    assert ask("correlation", trials).sentence.startswith("c rises closely with n")


def test_the_other_value_is_by_default_a_number(ask):
    text = 'indicators = ["a", "answer", "b"]\nunits.answer = "text"'
    trials = made_up(text, lambda: dict.fromkeys(("a", "answer", "b"), np.arange(9.0)))
    words = trials.rows.with_columns({"answer": np.array(list("xyxyxyxyx"), object)})
    assert ask("correlation", replace(trials, rows=words)).sentence.startswith(
        "a rises closely with b"
    )


def response(shape, trials, noise, seed=1, name="seconds", levels="1..12"):
    rng = np.random.default_rng(seed)
    text = f'indicators = ["{name}"]\n[factors]\nblock = "{levels}"'
    return made_up(text, lambda block: shape(block) + rng.normal(0, noise, trials))


@pytest.mark.parametrize("trials", [1, 3])
def test_a_response_that_falls_and_rises_is_told_with_its_best_level(ask, trials):
    found = ask("correlation", response(lambda block: 2 + (block - 5) ** 2 / 2, trials, 0.05))
    assert re.match(r"seconds falls from .* at block = 5 \(the best.*, then rises", found.sentence)


def test_a_peak_is_not_the_best_where_lower_is_better(ask):
    found = ask("correlation", response(lambda block: 40 - (block - 5) ** 2 / 2, 3, 0.05))
    assert "at block = 5 (the highest" in found.sentence and "then falls" in found.sentence


def test_a_turn_among_many_values_is_placed_roughly(ask):
    found = ask("correlation", response(lambda block: 9 + abs(block - 70), 1, 1, levels="1..200"))
    assert 55 < int(re.findall(r"near block = (\d+)", found.sentence)[1]) < 85


@pytest.mark.parametrize("trials", [1, 3])
def test_noise_on_a_curve_that_levels_off_is_rarely_a_turn(ask, trials):
    runs = (
        response(lambda block: max(10 - block, 6), trials, 0.2, seed, "y") for seed in range(60)
    )
    assert sum("then rises" in ask("correlation", one).sentence for one in runs) <= 3
