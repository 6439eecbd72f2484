"""How variance reduction turns trials into independent observations with the right mean.

Each trial gives its indicator and its controls, times its importance weight. An observation is
their average over a block of trials: an antithetic pair, one trial from each stratum, or just
one trial. Post-strata are controls too: whether a draw fell in a stratum has a known mean.
"""

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import WEIGHT, Rows
from tuiexp.design.model import Design
from tuiexp.design.sampling import numeric_values, recast, strata
from tuiexp.stats.estimate import Floats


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


def block_variables(
    design: Design, rows: Rows, indicator: str
) -> tuple[NDArray[np.int64], list[Floats]]:
    """One point's observations: their rounds, and their `variables`. Its rows come in order."""
    found, rounds = variables(design, rows, indicator), rows.trial
    if (missing := np.isnan(sum(found[1:], found[0]))).any():
        found, rounds = [values[~missing] for values in found], rounds[~missing]
    if (block := design.variance.block) > 1:
        rounds, starts, sizes = np.unique((rounds - 1) // block + 1, True, False, True)
        whole = sizes == block
        found = [np.add.reduceat(values, starts)[whole] / block for values in found]
        rounds = rounds[whole]
    return rounds, found


def effective_trials(total: Floats, squares: Floats) -> Floats:
    """Kish's effective sample size, from sums of weights and of their squares; NaN without any."""
    sizes = np.full(len(total), np.nan)
    np.divide(total**2, squares, out=sizes, where=squares > 0)
    return sizes
