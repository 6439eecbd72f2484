import numpy as np
import pytest

from tuiexp.programs.generators import generator, generator_seeds

KEYS = np.random.default_rng(1).integers(0, 2**64, 200, np.uint64)
ALONE = [generator_seeds(key)[0] for key in KEYS[:, None]]
"""Seeds that NumPy itself expands, for a new Generator each."""


def draws(rng):
    """The first leaves half a word behind, which the next trial must not get."""
    return rng.integers(99, dtype=np.uint32), rng.normal(), rng.spawn(1)[0].random()


def test_a_reused_generator_draws_what_a_new_one_does():
    assert len({id(generator(seed)) for seed in generator_seeds(KEYS)}) == 1
    for seed, words in zip(generator_seeds(KEYS), ALONE, strict=True):
        assert draws(generator(seed)) == draws(generator(words))


@pytest.mark.parametrize("keep", [lambda rng: rng.random, lambda rng: rng.bit_generator.random_raw])
def test_a_generator_that_a_trial_kept_is_left_alone(keep):
    seeds, words = generator_seeds(KEYS), ALONE
    kept = keep(generator(seeds[0]))
    assert draws(generator(seeds[1])) == draws(generator(words[1]))
    assert kept() == keep(generator(words[0]))()
