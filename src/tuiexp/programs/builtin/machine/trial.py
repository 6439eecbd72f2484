"""One trial of each benchmark."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tuiexp.programs.builtin.machine.parts import PARTS

_TRIALS = {name: part.program.trial() for name, part in PARTS.items()}


def trial(
    wanted: Iterable[str], settings: Mapping[str, Any], rng: np.random.Generator
) -> dict[str, float]:
    rates = {}
    for name in wanted:
        part = PARTS[name]
        rates[name] = _TRIALS[name](part.settings(settings), rng)[part.program.indicators[0].name]
    return rates
