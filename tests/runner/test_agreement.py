import math
from pathlib import Path

import numpy as np
import pytest
from support import run_design

from tuiexp.harness.answers import ANSWER_BYTES, as_answer, same_answer, stored_answer

LONG = np.random.default_rng(1).normal(size=2000)


def agree(first, second):
    stored = [stored_answer(as_answer(value)) for value in (first, second)]
    assert max(map(len, stored)) <= ANSWER_BYTES
    a, b = (data.decode() for data in stored)
    assert same_answer(a, b) == same_answer(b, a)
    return same_answer(a, b)


def changed(values, place, value):
    return [*values[:place], value, *values[place + 1 :]]


ALIKE = {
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
