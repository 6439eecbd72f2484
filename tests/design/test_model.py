import pytest
from support import design_of


@pytest.mark.parametrize(
    ("factors", "x", "series", "rivals"),
    [
        ("", None, None, None),
        ('n = "1..9"', "n", None, "n"),
        ('m = "1..9"\nrule = ["a", "b"]', "m", "rule", "rule"),
        ('level = [1, 6, 9]\nfile = ["a.txt", "b.txt", "c.txt"]', "file", "level", "level"),
        ('level = "1..9"\nfile = ["/bin/sed", "/bin/tar"]', "level", "file", "level"),
        ('input = ["a", "b"]\nalgorithm = ["x", "y", "z"]', "input", "algorithm", "algorithm"),
        ('solver = ["./a", "./b"]\ncase = ["a.cnf", "b.cnf"]', "case", "solver", "solver"),
        ("n = [1, 2]\nk = [1, 2]", "n", "k", "k"),
    ],
)
def test_plots_and_comparisons_have_sensible_defaults(factors, x, series, rivals):
    design = design_of(f'indicators = ["y"]\n[factors]\n{factors}')
    assert (design.x, design.series, design.rivals) == (x, series, rivals)
