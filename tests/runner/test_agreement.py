import math
from pathlib import Path

import numpy as np
import pytest
from support import run_design

from tuiexp.harness.answers import ANSWER_BYTES, Tolerance, as_answer, same_answer, stored_answer

LONG = np.random.default_rng(1).normal(size=2000)
SINGLE, CLOSE = np.float32, Tolerance(1e-6, 1e-9)
NEAR_ZERO = np.append(LONG, [0, 1e-13])


def agree(first, second, tolerance=None):
    stored = [stored_answer(as_answer(value), tolerance) for value in (first, second)]
    assert max(map(len, stored)) <= ANSWER_BYTES
    a, b = (data.decode() for data in stored)
    assert same_answer(a, b, tolerance) == same_answer(b, a, tolerance)
    return same_answer(a, b, tolerance)


def changed(values, place, value):
    return [*values[:place], value, *values[place + 1 :]]


ALIKE = {
    "float32 sums": (SINGLE(498.72885), SINGLE(498.72891)),
    "float32 sums that are whole by rounding": (SINGLE(2**24), SINGLE(2**24 + 4)),
    "huge and tiny float32": (SINGLE([1e8, 3e30, 1e-30]), [1e8 + 1, 3e30, 1e-30]),
    "float32 and float64": (LONG.astype(SINGLE), LONG),
    "complex64": (np.complex64(0.1 + 0.2j), 0.1 + 0.2j),
    "whole float32": (np.arange(999, dtype=SINGLE), list(range(999))),
    "near zero, with a tolerance": (1.15e-13, -8.88e-15, CLOSE),
    "a list near zero, with a tolerance": (NEAR_ZERO, NEAR_ZERO * (1 + 9e-7) - 2e-13, CLOSE),
    "whole numbers, with a tolerance": ([10**7] * 50, [10**7 + 1] * 50, CLOSE),
    "a sum in another order": (0.1 + 0.2, 0.3),
    "huge floats": (1e20, 1e20 * (1 + 1e-15)),
    "printed numbers": ("007", "7.0"),
    "a list": ([0.1 + 0.2], [0.3]),
    "a printed list": ("[0.30000000000000004, 1]", "[0.3, 1.0]"),
    "a long text of a short list": ([0.1 + 0.2] * 10, [0.3] * 10),
    "nested": ({"a": (1, 0.1 + 0.2)}, {"a": [1.0, 0.3]}),
    "complex": ((0.1 + 0.2) * 1j, 0.3j),
    "an array at the tolerance": (LONG, LONG * (1 + 0.99e-9)),
    "a matrix": (LONG.reshape(40, 50), (LONG * (1 - 1e-12)).reshape(40, 50).tolist()),
    "nearly whole": (list(range(1, 99)), np.arange(1, 99) * (1 + 1e-12)),
    "one nearly whole": ([3, *LONG], [3 + 1e-12, *LONG]),
    "a factorial": (math.factorial(3000), math.prod(range(3000, 0, -1))),
}
UNLIKE = {
    "float32 past its precision": (SINGLE(498.72), SINGLE(498.73)),
    "a float32 element": (LONG.astype(SINGLE), changed(LONG, 700, LONG[700] * 1.01)),
    "hashes that end in f": ("1000001f", "1000002f"),
    "near zero": (1.15e-13, 8.88e-15),
    "past both tolerances": (1e-8, 2e-8, CLOSE),
    "an element, with a tolerance": (NEAR_ZERO, changed(NEAR_ZERO, 2000, 1e-5), CLOSE),
    "a sign, with a tolerance": (LONG, changed(LONG, 5, -LONG[5]), CLOSE),
    "large whole numbers": (2**62, 2**62 + 1),
    "ten digits": (10**10, 10**10 + 1),
    "hashes like numbers": ("41e2345", "42e2345"),
    "in a list": ([2**62], [2**62 + 1]),
    "in a long list": ([2**62] * 9, [2**62] * 8 + [2**62 + 1]),
    "among decimals": ([2**62, *LONG], [2**62 + 1, *LONG]),
    "past the tolerance": ([0.3], [0.3 + 1e-9]),
    "one element": (LONG, changed(LONG, 700, LONG[700] * (1 + 1e-6))),
    "a small element beside a large one": ([1e15 + 0.5, 0.5, *LONG], [1e15 + 0.5, 0.6, *LONG]),
    "a sign": (LONG, changed(LONG, 5, -LONG[5])),
    "the order": (np.abs(LONG), np.abs(LONG)[[1, 0, *range(2, 2000)]]),
    "the shape": (LONG.reshape(40, 50), LONG.reshape(50, 40)),
    "the length": ([0.5], [0.5, 0.5]),
    "a word": (["a", *LONG], ["b", *LONG]),
    "not a number": (LONG, changed(LONG, 5, math.nan)),
    "a factorial": (math.factorial(3000), math.factorial(3000) + 1),
}


@pytest.mark.parametrize("case", ALIKE)
def test_answers_that_agree(case):
    assert agree(*ALIKE[case])


@pytest.mark.parametrize("case", UNLIKE)
def test_answers_that_disagree(case):
    assert not agree(*UNLIKE[case])


@pytest.mark.parametrize(
    ("result", "indicator", "message"),
    [
        ("2**62 + (solver == 'b')", "answer", "4611686018427387905"),
        ("2**62 + 1", "answer", None),
        ("'SAT' if solver == 'a' else 'UNSAT'", "answer", "gave UNSAT"),
        ("[0.1 + 0.2 if solver == 'b' else 0.3] * 40", "steps", None),
    ],
)
def test_a_run_stops_only_where_rivals_disagree(result, indicator, message):
    Path("f.py").write_text(f"def f(solver):\n    return {{'steps': 1, 'answer': {result}}}")
    keys = f'program = "f.py:f"\nindicators = "{indicator}"\nagree = "answer"\ntrials = 2'
    state = run_design(f'{keys}\n[factors]\nsolver = ["a", "b"]').state()
    assert state.status == ("failed" if message else "finished")
    assert not message or message in state.message


@pytest.mark.parametrize(
    ("result", "tolerance", "agreed"),
    [
        ("np.float32(498.72885 + (solver == 'b') * 6e-5)", "", True),
        ("[1e-13 * (solver == 'b'), 0.5] * 40", "", False),
        ("[1e-13 * (solver == 'b'), 0.5] * 40", "tolerance.absolute = 1e-12", True),
        ("1e-13 * (solver == 'b')", "tolerance = 1e-5", True),
    ],
)
def test_rounding_is_allowed_by_the_type_or_by_the_design(result, tolerance, agreed):
    Path("f.py").write_text(f"import numpy as np\ndef f(solver): return {{'n': 1, 'y': {result}}}")
    keys = f'program = "f.py:f"\nindicators = "n"\nagree = "y"\ntrials = 1\n{tolerance}'
    state = run_design(f'{keys}\n[factors]\nsolver = ["a", "b"]').state()
    assert (state.status == "finished") == agreed != ("tolerance = 1e-6" in state.message)
