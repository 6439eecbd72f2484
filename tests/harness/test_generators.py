from array import array

import numpy as np
import pytest

from tuiexp.harness.functions import plain_generator
from tuiexp.harness.functions.inputs import ARRAY, MAKERS
from tuiexp.harness.generators import new_generator, row_generators

KEYS = array("Q", np.random.default_rng(1).integers(0, 2**64, 200, np.uint64).tolist())


def draws(rng):
    """The first leaves half a word behind, which the next trial must not get."""
    return rng.integers(99, dtype=np.uint32), rng.normal(), rng.spawn(1)[0].random()


def test_a_reused_generator_draws_what_a_new_one_does():
    generator = row_generators(KEYS)
    assert len({id(generator(row)) for row in range(len(KEYS))}) == 1
    for row, key in enumerate(KEYS):
        assert draws(generator(row)) == draws(new_generator(key))


@pytest.mark.parametrize("keep", [lambda rng: rng.random, lambda rng: rng.bit_generator.random_raw])
def test_a_generator_that_a_trial_kept_is_left_alone(keep):
    generator = row_generators(KEYS)
    kept = keep(generator(0))
    assert draws(generator(1)) == draws(new_generator(KEYS[1]))
    assert kept() == keep(new_generator(KEYS[0]))()


@pytest.mark.parametrize("name", sorted(MAKERS.keys() - {ARRAY}))
def test_an_input_is_the_same_without_numpy(name, monkeypatch):
    monkeypatch.setattr(plain_generator, "_numpy_is_quicker", lambda size: False)
    for key, n in zip(KEYS, (0, 1, 7, 300, 30_000), strict=False):
        plain = MAKERS[name](plain_generator.PlainGenerator(key), n)
        assert plain == MAKERS[name](new_generator(key), n)
