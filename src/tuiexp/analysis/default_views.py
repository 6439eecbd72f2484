"""Which views answer a design's question."""

from dataclasses import replace

from tuiexp.design.model import Design
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.design.strategy import strategy_of


def default_views(design: Design) -> tuple[str, ...]:
    """The views the design asks for, or else those that suit it. The first is shown first."""
    if design.hypotheses and "hypotheses" not in design.outputs.views:
        return ("hypotheses", *default_views(replace(design, hypotheses=())))
    if design.outputs.views:
        return design.outputs.views
    if (strategy := strategy_of(design)).views:
        return strategy.views
    if strategy.follows_history:
        return ("revisions", "summary")
    if design.trace:
        return ("anytime", *default_views(replace(design, trace=None)))
    if design.outputs.formula:
        return ("growth", "summary")
    if design.points.fraction or design.points.latin:
        return ("effects", "summary")
    varied, roles = design.varied, design.roles
    if not varied:
        return ("summary", "variance" if design.variance.in_use else "distribution")
    named = design.outputs.compare or design.outputs.series
    many = sum(not factor.when for factor in varied) > 2 and not named
    racing = design.rivals in [factor.name for factor in varied]
    replicated = design.trials > 1
    horse_race = racing and replicated and not design.factor(design.rivals or "").numeric
    sizes = sorted(map(float, design.factor(roles.size).levels)) if roles.size else []
    sizes = sizes if len(sizes) > 2 else []
    if racing and len(design.instance_levels) >= MIN_INSTANCES:
        return ("suite", "compare", "summary")
    suited = {
        "effects": many and not horse_race,
        "suite": racing
        and not replicated
        and (design.instance_levels or sum(not f.numeric for f in varied) > 1),
        "compare": racing and replicated,
        "growth": bool(sizes) and sizes[0] > 0 and (not racing or sizes[-1] > 1.9 * sizes[-2]),
        "crossover": racing and replicated and bool(sizes),
        "summary": True,
        "variance": design.variance.in_use,
    }
    found = [view for view, suits in suited.items() if suits]
    return (*found, "effects") if many and horse_race else tuple(found)
