"""The designs that could follow a tuning run."""

from dataclasses import replace

from tuiexp.analysis.views.plan.suggestions import Suggestion, following
from tuiexp.analysis.views.tuning.search import search_of
from tuiexp.design.model import Factor, Outputs
from tuiexp.design.points import design_points
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.keys import BUDGET, MAX_BUDGET
from tuiexp.text import counted, label

_LONGER = 4


def designs_after_tuning(trials: Trials) -> list[Suggestion]:
    """First the design that runs the recommendation, then a longer search. Both take a new seed."""
    search, recommended = search_of(trials)
    design = following(trials.design.as_designed)
    pairs = zip(design.tuned, recommended, strict=True)
    fixed, factors = dict(design.fixed), list(design.factors[: search.plan.width])
    for factor, level in pairs:
        if isinstance(argument := factor.argument(level), tuple):  # only a level can be a list
            fixed.pop(factor.name, None)
            factors.append(Factor(factor.name, (level,), {label(level): argument}))
        else:
            fixed[factor.name] = argument
    outputs = Outputs(instances=design.outputs.instances, better=design.outputs.better)
    running = replace(
        design,
        factors=tuple(factors),
        fixed=fixed,
        outputs=replace(outputs, alpha=design.outputs.alpha, margin=design.outputs.margin),
        timing=replace(design.timing, warmup=None) if design.program.command else design.timing,
    )
    cost = counted(len(design_points(running)) * running.trials, "trial")
    reason = f"It fixes {search.describe(recommended)}, and runs that on every instance."
    found = [Suggestion("Run the recommendation", reason, cost, running)]
    if (budget := min(_LONGER * search.plan.budget, MAX_BUDGET)) > search.plan.budget:
        reason = "More trials place the centre of the search more closely."
        cost = f"up to {counted(budget * 3 // 2, 'trial')}"
        longer = BUDGET.set(design, budget)
        found.append(Suggestion(f"Tune again with a budget of {budget:,}", reason, cost, longer))
    return found
