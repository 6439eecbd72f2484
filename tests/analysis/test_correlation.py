from dataclasses import replace

import numpy as np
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
