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
