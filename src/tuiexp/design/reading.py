"""From a design's TOML document to typed values, with every problem found on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from dataclasses import fields as dataclass_fields
from pathlib import Path
from typing import Any, Literal

from tuiexp.design.attributes import read_attributes
from tuiexp.design.distributions import Distribution
from tuiexp.design.figure_tables import read_figures
from tuiexp.design.levels import read_factor
from tuiexp.design.margin import read_margin
from tuiexp.design.model import (
    COMMAND_FACTOR,
    FORMAT,
    MAX_POINTS,
    Command,
    CommandLine,
    Design,
    Factor,
    Outputs,
    StopRules,
    Value,
)
from tuiexp.design.noise import read_distribution, read_variance_reduction
from tuiexp.design.points import PLAN_KEYS, read_plan
from tuiexp.design.roles import assign_roles
from tuiexp.design.steering import MAX_BUDGET, MIN_BUDGET, steering_problems
from tuiexp.design.toml_fields import TomlFields, scalar
from tuiexp.design.tuning.reading import read_tuned
from tuiexp.errors import Problem, input_error, match_name, require_name
from tuiexp.files import resolve_path

MAX_TRIALS = 10**12
MAX_LOOPS = 10**9
MAX_NAMES = 200
COMMAND_KEYS = ("setup", "prepare", "cleanup", "stdin", "exit_codes", "environment", "patterns")
KEYS = (
    *("format", "question", "program", "command", "indicators", "trials", "seed", "paired"),
    *("factors", "fixed", "noise", "points", "outputs", "stop", "variance", "units"),
    *("attributes", "figures"),
    *("timeout", "timed", "warmup", "pin", "agree", "directory", "imported"),
    *("loops", "keep_state", "tune", "budget", "holdout", *COMMAND_KEYS),
)
MISPLACED = "It is a key of the design: move it above the first [table]."
VIEWS = (
    *("summary", "compare", "crossover", "growth", "effects"),
    *("distribution", "correlation", "suite", "variance", "plan", "tuning"),
)
TRIAL_COLUMNS = ("trial", "status", "run_order", "host", "sample_weight")
RESULT_COLUMNS = (
    *TRIAL_COLUMNS,
    *("indicator", "trials", "mean", "variance", "ci_low", "ci_high", "median"),
    *("ok", "failed", "timeouts", "mean_is", "effective_trials"),
)


@dataclass(frozen=True)
class Vocabulary:
    """A program's own spellings, which replace a design's in another letter case."""

    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each parameter, with its choices."""
    indicators: Sequence[str] = ()
    algorithms: Sequence[str] = ()
    """The parameters that belong to the algorithm, and so are the likeliest rivals."""

    def value(self, name: str, value: Value) -> Value:
        choices = self.parameters.get(name, ())
        return match_name(value, choices) or value if isinstance(value, str) else value


def read_design(
    document: Mapping[str, Any], folder: Path, vocabulary: Vocabulary | None = None
) -> tuple[Design, list[Problem]]:
    """As much of the design as can be read, and what is wrong with the rest."""
    problems: list[Problem] = []
    top = TomlFields(document, problems, known=KEYS)
    if (version := top.whole("format", 1)) and version > FORMAT:
        what = f"this is format {version}, written by a newer tuiexp; this one reads up to {FORMAT}"
        return Design(), [Problem("format", what, "Upgrade tuiexp.")]
    words = vocabulary or Vocabulary()
    directory = read_directory(top, folder)
    indicators = _indicators(top, words)
    before = len(problems)
    plan = top.table("points", PLAN_KEYS)
    parameters = _Parameters(top, words, indicators)
    factors = parameters.factors(directory, continuous="latin" in plan.raw, format_1=version == 1)
    tuned = parameters.tuned(directory)
    complete = len(problems) == before
    fixed, noise = parameters.fixed(), parameters.noise(directory, format_1=version == 1)
    stop = top.table("stop", ("precision", "decided", "seconds", "min_trials", "best", "crossover"))
    units = top.text_table("units")
    agree, imported = top.text("agree"), top.text("imported")
    design = Design(
        question=top.text("question") or "",
        program=top.text("program"),
        command=_command(top, COMMAND_FACTOR in parameters.factor_names and not imported),
        imported=imported,
        indicators=indicators,
        trials=top.whole("trials", 1, MAX_TRIALS) or Design.trials,
        seed=top.whole("seed", 0),
        paired=top.flag("paired") is not False,
        factors=(*factors, *tuned),
        fixed=fixed,
        budget=top.whole("budget", MIN_BUDGET, MAX_BUDGET) or Design.budget,
        holdout=_holdout(top),
        noise=noise,
        points=read_plan(plan, factors, format_1=version == 1) if complete else Design.points,
        outputs=_outputs(top, parameters.factor_names),
        stop=StopRules(
            stop.number("precision", 0, 1),
            bool(stop.flag("decided")),
            stop.number("seconds", 0),
            stop.whole("min_trials", 2, MAX_TRIALS),
            bool(stop.flag("best")),
            stop.number("crossover", 0, 1),
        ),
        variance=read_variance_reduction(top, noise, indicators),
        timeout=top.number("timeout", 0, 1e9),
        timed=top.flag("timed"),
        warmup=top.whole("warmup", 0, 10_000),
        loops=top.whole("loops", 1, MAX_LOOPS),
        keep_state=bool(top.flag("keep_state")),
        pin=top.whole("pin", 0),
        agree=agree and (match_name(agree, [*indicators, *words.indicators]) or agree),
        units={match_name(name, indicators) or name: unit for name, unit in units.items()},
        figures=read_figures(top, VIEWS),
        directory=directory,
    )
    for key in ("budget", "holdout"):
        if key in top.raw and not top.raw.get("tune"):
            top.report(key, "only tuning can use this", "Remove it, or add a [tune] table.")
    if not complete:
        return replace(design, outputs=_without_factors(design)), problems
    design = read_attributes(top, design, RESULT_COLUMNS)
    design = replace(design, roles=assign_roles(design, words.algorithms))
    return design, [*problems, *_conflicts(design), *steering_problems(design)]


def read_directory(top: TomlFields, folder: Path) -> Path:
    return resolve_path(top.text("directory") or ".", folder)


def _holdout(top: TomlFields) -> float:
    return 0.0 if top.raw.get("holdout") == 0 else top.number("holdout", 0, 1) or Design.holdout


def _indicators(top: TomlFields, words: Vocabulary) -> tuple[str, ...]:
    names: list[str] = []
    if top.raw.get("indicators", []) == []:
        example = words.indicators[0] if words.indicators else "wall_time"
        top.report("indicators", "nothing is measured", f"Choose one or more, such as {example}.")
    for word in top.texts("indicators")[: MAX_NAMES + 1]:
        with top.gathering():
            name = match_name(word, words.indicators) or word
            _check_name(name, "indicators", names, TRIAL_COLUMNS)
            names.append(name)
    return tuple(names)


def _check_name(name: str, where: str, taken: Sequence[str], reserved: Sequence[str]) -> None:
    if not name.strip() or not name.isprintable() or len(name) > 200:
        raise input_error(where, "a name must be a short, printable word", "Rename it.")
    if name.casefold() in reserved:
        raise input_error(where, f"'{name}' is the name of a result column", "Rename it.")
    if name in taken:
        remedy = "A name is one indicator, factor, fixed parameter or noise parameter: keep one."
        raise input_error(where, f"'{name}' is used twice", remedy)
    if len(taken) >= MAX_NAMES:
        raise input_error(where, f"over {MAX_NAMES} parameters and indicators", "Use fewer.")


class _Parameters:
    """Reads [factors], [fixed], [tune] and [noise], which share one set of names."""

    def __init__(self, top: TomlFields, words: Vocabulary, indicators: Sequence[str]) -> None:
        self._top, self._words, self._taken = top, words, list(indicators)
        self.factor_names: list[str] = []
        self._may_be_fixed: set[str] = set()
        """The tuned parameters, whose value under [fixed] is their baseline."""

    def _entries(self, key: str, reserved: Sequence[str]) -> list[tuple[str, object]]:
        entries = []
        for word, raw in list(self._top.table(key).raw.items())[: MAX_NAMES + 1]:
            with self._top.gathering():
                name = match_name(word, self._words.parameters) or word
                if not (key == "fixed" and name in self._may_be_fixed):
                    _check_name(name, f"{key}.{name}", self._taken, reserved)
                    self._taken.append(name)
                entries.append((name, raw))
        return entries

    def factors(self, directory: Path, *, continuous: bool, format_1: bool) -> tuple[Factor, ...]:
        factors: list[Factor] = []
        for name, raw in self._entries("factors", RESULT_COLUMNS):
            self.factor_names.append(name)
            with self._top.gathering():
                factor = read_factor(name, raw, directory, continuous=continuous, format_1=format_1)
                factors.append(self._respelled(factor, directory))
            if sum(len(factor.levels) for factor in factors) > 2 * MAX_POINTS:
                what = f"these levels make over {MAX_POINTS:,} design points"
                self._top.report("factors", what, "Use larger steps or narrower ranges.")
                break
        return tuple(factors)

    def tuned(self, directory: Path) -> tuple[Factor, ...]:
        tuned = []
        for name, raw in self._entries("tune", RESULT_COLUMNS):
            self._may_be_fixed.add(name)
            with self._top.gathering():
                factor = read_tuned(name, raw, directory)
                tuned.append(replace(self._respelled(factor, directory), search=factor.search))
        return tuple(tuned)

    def _respelled(self, factor: Factor, directory: Path) -> Factor:
        name = factor.name
        if not self._words.parameters.get(name):
            return factor
        if factor.named:
            named = factor.named.items()
            respelled = {
                k: v if isinstance(v, tuple) else self._words.value(name, v) for k, v in named
            }
            return replace(factor, named=respelled)
        return read_factor(name, [self._words.value(name, v) for v in factor.levels], directory)

    def fixed(self) -> dict[str, Value]:
        fixed = {}
        for name, raw in self._entries("fixed", ()):
            with self._top.gathering():
                if isinstance(raw, list):
                    remedy = "Give one value, or move it under [factors]."
                    raise input_error(f"fixed.{name}", "a fixed parameter has one value", remedy)
                fixed[name] = self._words.value(name, scalar(raw, f"fixed.{name}"))
        return fixed

    def noise(self, directory: Path, *, format_1: bool) -> dict[str, Distribution]:
        noise = {}
        for name, raw in self._entries("noise", TRIAL_COLUMNS):
            with self._top.gathering():
                drawn = read_distribution(raw, f"noise.{name}", None if format_1 else directory)
                choices = tuple(self._words.value(name, choice) for choice in drawn.choices)
                noise[name] = replace(drawn, choices=choices)
        return noise


def _template(top: TomlFields, key: str) -> CommandLine | None:
    raw = top.raw.get(key)
    if isinstance(raw, list) and raw and all(type(word) in (str, int, float) for word in raw):
        return tuple(map(str, raw))
    if isinstance(raw, str) and raw.strip():
        return raw
    top.wrong(key, "a command", "Give a line of text, or a list of arguments.")
    return None


def _command(top: TomlFields, racing: bool) -> Command | None:
    if "command" not in top.raw and ("program" in top.raw or not racing):
        for key in COMMAND_KEYS:
            if key in top.raw:
                top.report(key, "only a command can use this", "Remove it, or give a command.")
        return None
    if "program" in top.raw or (racing and "command" in top.raw):
        other = "a program" if "program" in top.raw else "a factor named command"
        top.report("command", f"there is also {other}", "Keep one of the two.")
    raw = top.raw.get("exit_codes", [0])
    codes = raw if isinstance(raw, list) else [raw]
    if not codes or not all(type(code) is int and 0 <= code < 256 for code in codes):
        top.report("exit_codes", "these must be numbers from 0 to 255", "Write [0, 10, 20].")
        codes = [0]
    return Command(
        run=_template(top, "command"),
        setup=_template(top, "setup"),
        prepare=_template(top, "prepare"),
        cleanup=_template(top, "cleanup"),
        stdin=top.text("stdin"),
        exit_codes=tuple(codes),
        environment=top.text_table("environment"),
        patterns=top.text_table("patterns"),
    )


def _outputs(top: TomlFields, factors: Sequence[str]) -> Outputs:
    fields = top.table("outputs", [key.name for key in dataclass_fields(Outputs)])
    chosen, views = {}, []
    for key in ("x", "series", "compare", "instances"):
        with fields.gathering():
            if word := fields.text(key):
                chosen[key] = require_name(word, factors, fields.where(key), "factor")
    for word in fields.texts("views")[:MAX_NAMES]:
        with fields.gathering():
            views.append(require_name(word, VIEWS, "outputs.views", "view"))
    margin = interval = None
    better: Literal["lower", "higher"] | None = None
    with fields.gathering():
        if word := fields.text("better"):
            way = require_name(word, ("lower", "higher"), "outputs.better", "direction")
            better = "lower" if way == "lower" else "higher"
    with fields.gathering():
        if "margin" in fields.raw:
            read_margin(fields.raw["margin"], "outputs.margin")
            margin = fields.raw["margin"]
    with fields.gathering():
        if word := fields.text("interval"):
            interval = require_name(word, ("t",), "outputs.interval", "interval")
    if "instances" in chosen and chosen["instances"] == chosen.get("compare"):
        fields.report("instances", "this factor is the rivals already", "Keep one of the two.")
    return Outputs(
        x=chosen.get("x"),
        series=chosen.get("series"),
        compare=chosen.get("compare"),
        instances=chosen.get("instances"),
        views=tuple(views),
        formula=(fields.text("formula") or "").strip() or None,
        log_x=fields.flag("log_x"),
        log_y=fields.flag("log_y"),
        alpha=fields.number("alpha", 0, 0.5) or Outputs.alpha,
        margin=margin,
        better=better,
        interval=interval,
    )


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
    contested = design.rivals is not None and len(design.factor(design.rivals).levels) > 1
    for where, lacking in (
        ("stop.decided", design.stop.decided and not contested),
        ("agree", design.agree and not design.factors),
    ):
        if lacking:
            remedy = "Add a factor with two or more levels, or remove this."
            problems.append(Problem(where, "there are no rivals to compare", remedy))
    if design.agree and not design.paired:
        problems.append(
            Problem("agree", "unpaired rivals get different inputs", "Turn pairing on.")
        )
    if design.agree in (*design.factor_names, *design.noise, *TRIAL_COLUMNS):
        remedy = "Name an output of the program."
        problems.append(Problem("agree", f"'{design.agree}' is another column's name", remedy))
    return problems
