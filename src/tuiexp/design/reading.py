"""From a design's TOML document to typed values, with every problem found on the way."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from tuiexp.design.attributes import read_attributes
from tuiexp.design.command_keys import COMMAND_KEYS, read_build, read_command
from tuiexp.design.figure_tables import read_figures
from tuiexp.design.model import (
    COMMAND_FACTOR,
    MAKE_INPUT,
    Checks,
    Design,
    Limits,
    Outputs,
    PointPlan,
    ProgramSpec,
    StopRules,
    Timing,
)
from tuiexp.design.noise import read_variance_reduction
from tuiexp.design.output_keys import VIEWS, read_outputs
from tuiexp.design.parameters import (
    RESULT_COLUMNS,
    TRIAL_COLUMNS,
    ParameterTables,
    Vocabulary,
    read_indicators,
)
from tuiexp.design.points import PLAN_KEYS, read_plan
from tuiexp.design.revisions.reading import revision_factor
from tuiexp.design.roles import assign_roles
from tuiexp.design.strategy import GOAL_KEY, goals, no_rivals, strategy_problems
from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.trace_keys import read_trace
from tuiexp.design.trial_keys import TRIAL_KEYS, read_trial_keys
from tuiexp.errors import Problem, match_name, require_name
from tuiexp.files import resolve_path

MAX_TRIALS = 10**12
MAX_LOOPS = 10**9
MIN_BUDGET, MAX_BUDGET = 20, 50_000
KEYS = (
    *("format", "question", "program", "command", "indicators", "trials", "seed", "paired"),
    *("factors", "fixed", "noise", "points", "outputs", "stop", "variance", "units"),
    *("attributes", "figures", "make_input", "trace"),
    *("revisions", "versions"),
    *("timeout", "timed", "warmup", "pin", "agree", "directory", "imported"),
    *("loops", "keep_state", "tune", "budget", "holdout", *COMMAND_KEYS, *TRIAL_KEYS),
)
MISPLACED = "It is a key of the design: move it above the first [table]."


def read_design(
    document: Mapping[str, Any], folder: Path, vocabulary: Vocabulary | None = None
) -> tuple[Design, list[Problem]]:
    """As much of the design as can be read, and what is wrong with the rest."""
    problems: list[Problem] = []
    top = TomlFields(document, problems, known=KEYS)
    top.whole("format", 1)
    words = vocabulary or Vocabulary()
    directory = read_directory(top, folder)
    indicators = read_indicators(top, words)
    before = len(problems)
    plan = top.table("points", PLAN_KEYS)
    parameters = ParameterTables(top, words, indicators)
    revisions = parameters.revisions(directory)
    factors = parameters.factors(directory, continuous="latin" in plan.raw)
    if revisions:
        factors = (revision_factor(revisions), *factors)
    tuned = parameters.tuned(directory)
    complete = len(problems) == before
    fixed, noise = parameters.fixed(), parameters.noise(directory)
    stop = top.table("stop", [key.name for key in fields(StopRules)])
    units = top.text_table("units")
    agree, imported = top.text("agree"), top.text("imported")
    design = Design(
        question=top.text("question") or "",
        program=ProgramSpec(
            name=_function_key(top, "program"),
            make_input=_function_key(top, MAKE_INPUT),
            command=read_command(top, COMMAND_FACTOR in parameters.factor_names and not imported),
            revisions=revisions,
            versions=top.texts("versions"),
            imported=imported,
        ),
        indicators=indicators,
        trials=top.whole("trials", 1, MAX_TRIALS) or Design.trials,
        seed=top.whole("seed", 0),
        paired=top.flag("paired") is not False,
        factors=(*factors, *tuned),
        fixed=fixed,
        budget=top.whole("budget", MIN_BUDGET, MAX_BUDGET) or Design.budget,
        holdout=_holdout(top),
        noise=noise,
        points=read_plan(plan, factors) if complete else PointPlan(),
        outputs=read_outputs(top, parameters.factor_names),
        stop=StopRules(
            stop.number("precision", 0, 1),
            bool(stop.flag("decided")),
            stop.number("seconds", 0),
            stop.whole("min_trials", 2, MAX_TRIALS),
            bool(stop.flag("best")),
            stop.number("crossover", 0, 1),
            _goal(stop),
        ),
        variance=read_variance_reduction(top, noise, indicators),
        limits=Limits(timeout=top.number("timeout", 0, 1e9)),
        timing=Timing(
            timed=top.flag("timed"),
            warmup=top.whole("warmup", 0, 10_000),
            loops=top.whole("loops", 1, MAX_LOOPS),
            keep_state=bool(top.flag("keep_state")),
            pin=top.whole("pin", 0),
        ),
        checks=Checks(
            agree=agree and (match_name(agree, [*indicators, *words.indicators]) or agree)
        ),
        units={match_name(name, indicators) or name: unit for name, unit in units.items()},
        figures=read_figures(top, VIEWS),
        directory=directory,
    )
    design = replace(
        design, program=replace(design.program, build=read_build(top, design.program.command))
    )
    for key in ("budget", "holdout"):
        if key in top.raw and not top.raw.get("tune"):
            top.report(key, "only tuning can use this", "Remove it, or add a [tune] table.")
    design = replace(read_trial_keys(top, design), trace=read_trace(top, design, words))
    if not complete:
        return replace(design, outputs=_without_factors(design)), problems
    design = read_attributes(top, design, RESULT_COLUMNS)
    design = replace(design, roles=assign_roles(design, words.algorithms))
    return design, [*problems, *_conflicts(design), *strategy_problems(design)]


def read_directory(top: TomlFields, folder: Path) -> Path:
    return resolve_path(top.text("directory") or ".", folder)


def _function_key(top: TomlFields, key: str) -> str | None:
    if isinstance(top.raw.get(key), list):
        top.report(key, "this key takes one name", "To compare several, move it under [factors].")
        return None
    return top.text(key)


def _goal(stop: TomlFields) -> str | None:
    with stop.gathering():
        if word := stop.text("goal"):
            return require_name(word, goals(), GOAL_KEY, "goal")
    return None


def _holdout(top: TomlFields) -> float:
    return 0.0 if top.raw.get("holdout") == 0 else top.number("holdout", 0, 1) or Design.holdout


def _without_factors(design: Design) -> Outputs:
    """Outputs that name no factor, for a design in which some factor couldn't be read."""
    return replace(design.outputs, x=None, series=None, compare=None, instances=None)


def _conflicts(design: Design) -> list[Problem]:
    problems = []
    block = design.variance.block
    if block > 1 and (design.trials % block or design.trials < 2 * block):
        fitting = max(-(-design.trials // block), 2) * block
        what = f"antithetic pairs and strata need two or more whole blocks of {block} trials"
        problems.append(Problem("trials", what, f"Use {fitting}."))
    if design.checks.agree and not design.factors:
        problems.append(no_rivals("agree"))
    if design.checks.agree and not design.paired:
        problems.append(
            Problem("agree", "unpaired rivals get different inputs", "Turn pairing on.")
        )
    if design.checks.agree in (*design.factor_names, *design.noise, *TRIAL_COLUMNS):
        remedy = "Name an output of the program."
        problems.append(
            Problem("agree", f"'{design.checks.agree}' is another column's name", remedy)
        )
    return problems
