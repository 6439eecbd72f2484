"""Each trial's random key and noise, from nothing but the seed, its number and its levels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import WEIGHT
from tuiexp.design.model import Design, Point
from tuiexp.design.sampling import log_density, quantile, recast
from tuiexp.harness.trial_keys import mix
from tuiexp.programs.random_streams import digest, point_keys, trial_keys
from tuiexp.stats.estimate import Floats

_BELOW_ONE = 1 - 2.0**-53


class TrialDraws:
    """The random keys and noise of a design's trials."""

    def __init__(self, design: Design, points: Sequence[Point]) -> None:
        self._design = design
        self._streams = point_keys(design, points)

    def add_points(self, points: Sequence[Point]) -> None:
        self._streams = np.append(self._streams, point_keys(self._design, points))

    def keys(self, point: NDArray[np.int32], trial: NDArray[np.int64]) -> NDArray[np.uint64]:
        return trial_keys(self._streams[point], trial)

    def noise(self, point: NDArray[np.int32], trial: NDArray[np.int64]) -> dict[str, Floats]:
        """The columns of trials.csv that record the noise, and its importance weight if any."""
        design = self._design
        columns = {
            name: quantile(design.sampled(name), self._uniform(name, point, trial))
            for name in design.noise
        }
        if importance := design.variance.importance:
            log_weight = np.zeros(len(point))
            for name, proposal in importance.items():
                target, draws = design.noise[name], columns[name]
                log_weight += log_density(target, recast(draws, proposal, target))
                log_weight -= log_density(proposal, draws)
            columns[WEIGHT] = np.exp(log_weight)
        return columns

    def arguments(self, columns: dict[str, Floats]) -> dict[str, NDArray[Any]]:
        """The noise as a program receives it."""
        found: dict[str, NDArray[Any]] = {}
        for name in self._design.noise:
            drawn, draws = self._design.sampled(name), columns[name]
            if drawn.choices:
                alike = len({type(choice) for choice in drawn.choices}) == 1 or drawn.numeric
                found[name] = np.array(drawn.choices, None if alike else object)[draws.astype(int)]
            else:
                found[name] = draws.astype(np.int64) if drawn.discrete else draws
        return found

    def _uniform(self, name: str, point: NDArray[np.int32], trial: NDArray[np.int64]) -> Floats:
        """The uniform draws behind a noise parameter.

        A block of trials visits each combination of strata once, or once with each sign.
        """
        reduction = self._design.variance
        place = trial - 1
        mirrored = np.zeros(len(trial), bool)
        if reduction.antithetic:
            if name in reduction.antithetic:
                mirrored = place % 2 == 1
                trial = trial - mirrored
            place = place // 2
        bits = mix(self.keys(point, trial) ^ digest("noise", name))
        uniform = ((bits >> np.uint64(12)) + 0.5) * 2.0**-52
        for stratified, strata in sorted(reduction.stratify.items()):
            if stratified == name:
                uniform = (place % strata + uniform) / strata
            place = place // strata
        return np.clip(np.where(mirrored, 1 - uniform, uniform), 1 - _BELOW_ONE, _BELOW_ONE)
