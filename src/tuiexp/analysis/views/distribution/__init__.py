"""The distribution view: the shape of the trials, and any oddity. It drops none of them."""

from dataclasses import replace

from tuiexp.analysis.declaration import ALONG, COMMON, PENALTY, POOL, View, pooled_factors

VIEW = View(
    "distribution",
    "The shape of the trials, and any oddity.",
    (*COMMON, replace(POOL, default=pooled_factors), replace(ALONG, default="none"), PENALTY),
    needs="trials without importance sampling",
    applies=lambda design: not design.variance.importance,
)
