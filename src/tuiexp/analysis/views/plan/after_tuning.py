"""The designs that could follow a tuning run."""

import re
from dataclasses import replace

from tuiexp.analysis.views.plan.suggestions import Suggestion, following
from tuiexp.analysis.views.tuning.run import tuning_run
from tuiexp.design.model import ABSENT, Factor
from tuiexp.design.points import design_points
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.keys import BUDGET, MAX_BUDGET
from tuiexp.text import counted, label

_LONGER = 4


def designs_after_tuning(trials: Trials) -> list[Suggestion]:
    """First the design that runs the recommendation, then a longer search. Both take a new seed."""
    run, recommended = tuning_run(trials)
    design = following(trials.design.as_designed)
    pairs = zip(design.tuned, recommended, strict=True)
    fixed, factors = dict(design.fixed), list(design.factors[: run.plan.width])
    for factor, level in pairs:
        if level == ABSENT and factor.name in fixed:
            continue
        if isinstance(argument := factor.argument(level), tuple):  # only a level can be a list
            fixed.pop(factor.name, None)
            factors.append(Factor(factor.name, (name := level or "none",), {label(name): argument}))
        else:
            fixed[factor.name] = argument
    outputs = replace(design.outputs, x=None, series=None, compare=None, views=())
    # An exclusion that names a tuned parameter doesn't hold for the recommendation.
    tuned = [rf"\b{re.escape(factor.name)}\b" for factor in design.tuned]
    exclude = tuple(text for text in design.points.exclude if not re.search("|".join(tuned), text))
    running = replace(
        design,
        factors=tuple(factors),
        fixed=fixed,
        points=replace(design.points, exclude=exclude),
        outputs=outputs,
        timing=replace(design.timing, warmup=None) if design.program.command else design.timing,
    )
    cost = counted(len(design_points(running)) * running.trials, "trial")
    reason = f"It fixes {run.describe(recommended)}, and runs that on every instance."
    found = [Suggestion("Run the recommendation", reason, cost, running)]
    if (budget := min(_LONGER * run.plan.budget, MAX_BUDGET)) > run.plan.budget:
        reason = "More trials place the best values more closely."
        cost = f"up to {counted(budget * 3 // 2, 'trial')}"
        longer = BUDGET.set(design, budget)
        found.append(Suggestion(f"Tune again with a budget of {budget:,}", reason, cost, longer))
    return found
