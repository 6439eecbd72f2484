from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from support import design_of

from tuiexp.design.expression import Expression
from tuiexp.design.fraction import best_fraction
from tuiexp.design.points import design_points, fraction_of
from tuiexp.errors import InputError

HEAD = 'indicators = ["y"]\nseed = 1\n[factors]\n'
GRID = HEAD + 'rule = ["mtf", "tr"]\nn = [1, 2, 3]\nm = [10, 20, 30]\n[points]\n'


def two_level(count, halvings):
    factors = "".join(f"{name} = [-1, 1]\n" for name in "ABCDEFG"[:count])
    return design_of(f"{HEAD}{factors}[points]\nfraction = {halvings}")


def test_no_factors_make_one_point():
    assert design_points(design_of(HEAD)) == [()]


def test_merged_factors_move_together():
    points = design_points(design_of(GRID + 'merge = [["n", "M"]]'))
    assert points == [(rule, n, 10 * n) for rule in ("mtf", "tr") for n in (1, 2, 3)]


def test_listed_points_take_their_levels_own_spelling():
    design = design_of(GRID + 'list = [{rule = "TR", n = 2.0, m = 30}]')
    assert repr(design_points(design)) == "[('tr', 2, 30)]"


def test_exclusions():
    design = design_of(GRID + """exclude = ['n * m > 20 and rule == "MTF"', "m in [20, 30]"]""")
    assert [point[:2] for point in design_points(design)] == [
        *(("mtf", 1), ("mtf", 2)),
        *(("tr", 1), ("tr", 2), ("tr", 3)),
    ]


def test_a_latin_hypercube_uses_each_slice_once():
    design = design_of(HEAD + 'x = "0..99"\nz = "0.0..1.0"\nk = ["a", "b"]\n[points]\nlatin = 10')
    x, z, k = zip(*design_points(design), strict=True)
    assert sorted(level // 10 for level in x) == list(range(10))
    assert sorted(min(int(level * 10 + 1e-9), 9) for level in z) == list(range(10))
    assert Counter(k) == {"a": 5, "b": 5}
    assert list(np.argsort(x)) != list(np.argsort(z))


def test_the_saturated_fraction_has_the_textbook_aliases():
    fraction = fraction_of(two_level(7, 4))
    assert str(fraction) == "2^(7-4), resolution III"
    assert ("A", "B:D", "C:E", "F:G") in fraction.aliases("ABCDEFG")
    assert ("G", "A:F", "B:E", "C:D") in fraction.aliases("ABCDEFG")


def test_the_half_fraction_of_five_has_resolution_five():
    design = two_level(5, 1)
    assert str(fraction_of(design)) == "2^(5-1), resolution V"
    assert {("A", "B:C:D:E"), ("A:B", "C:D:E")} <= set(fraction_of(design).aliases("ABCDE"))
    assert (np.prod(design_points(design), axis=1) == 1).all()


@pytest.mark.parametrize(
    ("factors", "halvings", "resolution"),
    [(3, 1, 3), (4, 1, 4), (5, 2, 3), (6, 2, 4), (8, 4, 4), (8, 2, 5), (9, 2, 6), (11, 4, 5)],
)
def test_resolution_is_the_published_one_and_the_shortest_word(factors, halvings, resolution):
    fraction = best_fraction(factors, halvings)
    signs = np.array(list(fraction.rows())) * 2 - 1
    words = (
        size
        for size in range(1, factors + 1)
        for term in combinations(range(factors), size)
        if signs[:, term].prod(axis=1).sum()
    )
    assert fraction.resolution == next(words) == resolution


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "n.real", "[x for x in n]", "lambda: 1", "n[0]", "'a' * 9", "9 ** 9 ** 9"],
)
def test_expressions_run_no_code(text):
    with pytest.raises(InputError):
        Expression(text, "here", ["n"], words=["a"])({"n": 1.0})


def test_expressions_do_arithmetic():
    expression = Expression("`run time` / (N * log2(n)) + 2^3", "here", ["n", "run time"])
    assert expression({"n": 8.0, "run time": 48.0}) == 10
