"""What each view needs of a run, so that those that apply can be offered first."""

from tuiexp.design.model import Design

_TWO_LEVELS, _SIZES = "a factor with two levels or more", "a numeric factor with several levels"
_AFTER_TUNING = ("tuning", "plan")


def unmet_need(view: str, design: Design, runs: int) -> str:
    """What these runs lack for the view; empty if it applies."""
    if design.tuned and view not in _AFTER_TUNING:
        return "the same design points throughout, which a search doesn't have"
    varied = len(design.varied) + (1 if runs > 1 else 0)
    sizes = sum(factor.numeric for factor in design.varied) + len(design.attributes)
    named = (design.rivals, design.roles.instances)
    benchmarks = varied - sum(one.numeric and one.name not in named for one in design.varied)
    numbers = len(design.indicators) - len(design.automatic) + len(design.noise) + sizes
    needs = {
        "compare": (varied > 0, _TWO_LEVELS),
        "effects": (varied > 0, _TWO_LEVELS),
        "growth": (sizes > 0 or bool(design.outputs.formula), _SIZES),
        "crossover": (sizes > 0 and varied > 1, f"rivals, and {_SIZES}"),
        "suite": (benchmarks > 1, "rivals, and several instances or benchmarks"),
        "correlation": (numbers > 1, "a second indicator, or a numeric factor"),
        "variance": (
            design.variance.in_use or (design.paired and varied > 0),
            "paired rivals, or variance reduction",
        ),
        "tuning": (bool(design.tuned), "tuned parameters"),
        "anytime": (bool(design.trace), "a trace"),
        "revisions": (bool(design.program.revisions), "git revisions"),
    }
    met, need = needs.get(view, (True, ""))
    return "" if met else need
