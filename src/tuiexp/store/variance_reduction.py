"""How variance reduction turns trials into independent observations with the right mean.

Each trial gives its indicator and its controls, times its importance weight. An observation is
their average over a block of trials: an antithetic pair, one trial from each stratum, or just
one trial. Post-strata are controls too: whether a draw fell in a stratum has a known mean.
"""

import numpy as np

from tuiexp.design.model import Design
from tuiexp.design.sampling import numeric_values, recast, strata
from tuiexp.stats.estimate import Floats
from tuiexp.store.rows import WEIGHT, Rows


def variables(design: Design, rows: Rows, indicator: str) -> list[Floats]:
    """For each row, the indicator, then every control less its known mean."""
    reduction = design.variance
    found = [rows.columns[indicator]]
    for name, mean in reduction.controls.items():
        if name != indicator:
            values = rows.columns[name]
            drawn = name in design.noise
            found.append((numeric_values(design.sampled(name), values) if drawn else values) - mean)
    for name, count in reduction.post_stratify.items():
        ends, shares = strata(design.noise[name], count)
        draws = recast(rows.columns[name], design.sampled(name), design.noise[name])
        stratum = np.searchsorted(ends, draws)
        found += [(stratum == index) - share for index, share in enumerate(shares)]
    return [values * rows.columns[WEIGHT] for values in found] if reduction.importance else found
