"""A design's problems and remarks, reworded for someone who typed a race and has no design."""

import re
from dataclasses import replace

from tuiexp.api.designs import ReadyDesign
from tuiexp.errors import Problem
from tuiexp.options import option

_OPTIONS = {
    "stop.seconds": "seconds",
    "stop.min_trials": "min_runs",
    "outputs.margin": "margin",
    "stdin": "input",
    "exit_codes": "ignore_failure",
    "cleanup": "conclude",
    "teardown": "cleanup",
    **{key: key for key in ("revisions", "setup", "prepare", "shell", "make_input")},
    **{key: key for key in ("warmup", "timeout", "python", "benchmarks", "benchmark_pattern")},
}
"""Design keys, each with the option that sets it."""
_ABOUT_RIVALS = re.compile(r"stop\.goal|(factors\.)?(command|program|code)")
"""Design keys that stand for no option."""
_GIVE_A_VALUE = "Give it a value or levels"
_QUOTED_KEY = re.compile(r"'(setup|prepare|cleanup|shell|make_input)'")


def race_remarks(ready: ReadyDesign) -> list[str]:
    """The remarks on a race's design, in terms of what was typed."""
    return [
        _with_options(remark).replace("${{", "${").replace("}}", "}") for remark in ready.remarks
    ]


def about_option(problem: Problem) -> Problem:
    """A design's problem, at the option that the user typed."""
    table, _, name = problem.where.partition(".")
    where, remedy = problem.where, _with_options(problem.remedy)
    if where in _OPTIONS:
        where = option(_OPTIONS[where])
    elif _ABOUT_RIVALS.fullmatch(where):
        where = ""
    elif table in ("fixed", "factors"):
        where = name
    if parameter := problem.parameter or name:
        example = option("set", f"{parameter}=VALUE")
        remedy = remedy.replace(_GIVE_A_VALUE, f"{_GIVE_A_VALUE} with {example}")
    return replace(problem, where=where, remedy=remedy)


def _with_options(advice: str) -> str:
    """Advice about a design, with its keys named as options."""
    advice = advice.replace("Turn on '", "Add '")
    return _QUOTED_KEY.sub(lambda key: option(_OPTIONS[key[1]]), advice)
