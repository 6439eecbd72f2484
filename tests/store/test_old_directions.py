"""A search of an earlier release, which took every unknown direction to be lower."""

import pytest
from support import design_of

from tuiexp.store.upgrade import MEASURED_DIFFERENTLY, Upgrade


@pytest.mark.parametrize(
    ("keys", "refused"),
    [
        ('indicators = ["accuracy"]', True),
        ('indicators = ["accuracy"]\noutputs.better = "higher"', False),
        ('indicators = ["cost"]', False),
        ('indicators = ["ops_per_sec"]', False),
    ],
)
def test_it_does_not_go_on_in_the_other_direction(keys, refused):
    design = design_of(f'{keys}\nstop.best = true\nfactors.rival = ["a", "b"]')
    facts = Upgrade({"format": 2}).environment(design, {"hashes": {}})
    assert (MEASURED_DIFFERENTLY in facts) == refused
