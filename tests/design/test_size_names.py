import pytest
from support import design_of


@pytest.mark.parametrize(
    ("factor", "levels", "are_rivals"),
    [
        ("n", [10, 20], False),
        ("num_rows", [10, 20, 40], False),
        ("iterations", [3_000_000, 6_000_000], False),
        ("threads", [1, 2], True),
        ("block_size", [4096, 65536], True),
    ],
)
def test_a_lone_size_is_not_rivals(factor, levels, are_rivals):
    text = f'indicators = ["y"]\n[factors]\n{factor} = {levels}\n'
    assert design_of(text).rivals == (factor if are_rivals else None)
    assert design_of(f'{text}[outputs]\ncompare = "{factor}"').rivals == factor
