import random
from pathlib import Path

import pytest

from tuiexp.design.levels import as_typed, read_factor, typed_levels, typed_value
from tuiexp.errors import InputError


def levels(raw):
    return read_factor("m", raw, Path.cwd()).levels


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("1..301 step 100", (1, 101, 201, 301)),
        ("1..350 STEP 100", (1, 101, 201, 301)),
        ("0.1..0.3 step 0.1", (0.1, 0.2, 0.3)),
        ("0..1 step 0.5", (0.0, 0.5, 1.0)),
        ("64..512 x2", (64, 128, 256, 512)),
        ("1e3..1e5 x10", (1000, 10_000, 100_000)),
        ("3..1 step -1", (3, 2, 1)),
        ("-1..1", (-1, 0, 1)),
        ("1, 10..30 step 10", (1, 10, 20, 30)),
        ("mtf, 'a,b', \"007\"", ("mtf", "a,b", "007")),
        (["1..3", "*"], ("1..3", "*")),
        (7, (7,)),
    ],
)
def test_forms(raw, expected):
    assert repr(levels(raw)) == repr(expected)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("1..9 step 0", "step is zero"),
        ("9..1", "never leads"),
        ("0..64 x2", "never leads"),
        ("1..64 x1", "never leads"),
        ("0.1..0.9", "needs a step"),
        ("1..x", "not a range"),
        ("1..1e18", "over 100,000 levels"),
        ("1..1e9 x1.0000001", "over 100,000 levels"),
        ([], "no levels"),
        ("", "no levels"),
        ([1, 1.0], "repeated"),
        ([1, "1"], "repeated"),
        (["a", " "], "empty"),
        ([[1]], "not a value"),
        ([float("nan")], "not a finite"),
        ("nowhere/*.txt", "no file matches"),
    ],
)
def test_refusals(raw, cause):
    with pytest.raises(InputError, match=cause):
        levels(raw)


def test_a_pattern_lists_files_in_natural_order():
    Path("in/folder.txt").mkdir(parents=True)
    for name in ("g10.txt", "g2.txt", "other.bin"):
        Path("in", name).touch()
    assert levels("in/*.txt") == ("in/g2.txt", "in/g10.txt")


def test_any_level_can_be_typed():
    chance = random.Random(1)
    for _ in range(2000):
        quote = chance.choice("'\"")
        word = "".join(chance.choices(f"ab1.,* -e{quote}", k=chance.randint(1, 6)))
        value = chance.choice([word, word, chance.random(), chance.randint(-9, 9), True, 1e-7])
        assert repr(typed_value(as_typed(value))) == repr(value)
        line = ", ".join(as_typed(item, listed=True) for item in (value, "x", value))
        assert repr(typed_levels(line)) == repr([value, "x", value]), line
