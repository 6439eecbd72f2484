"""A design's indicators and parameters, which share one set of names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tuiexp.design.distributions import Distribution
from tuiexp.design.document import table
from tuiexp.design.levels.reading import read_factor
from tuiexp.design.levels.search_ranges import read_tuned
from tuiexp.design.model import (
    MAX_POINTS,
    Factor,
    Value,
)
from tuiexp.design.noise import read_distribution
from tuiexp.design.revisions.reading import read_revisions
from tuiexp.design.revisions.revision import REVISION_FACTOR, Revision, RevisionUse
from tuiexp.design.toml_fields import TomlFields, scalar
from tuiexp.errors import input_error, match_name

MAX_NAMES = 200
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


def read_indicators(top: TomlFields, words: Vocabulary) -> tuple[str, ...]:
    names: list[str] = []
    if top.raw.get("indicators", []) == []:
        example = words.indicators[0] if words.indicators else "wall_time"
        top.report("indicators", "nothing is measured", f"Choose one or more, such as {example}.")
    for word in top.texts("indicators")[: MAX_NAMES + 1]:
        with top.gathering():
            name = match_name(word, words.indicators) or word
            check_name(name, "indicators", names, TRIAL_COLUMNS)
            names.append(name)
    return tuple(names)


def check_name(name: str, where: str, taken: Sequence[str], reserved: Sequence[str]) -> None:
    """Raise InputError unless the name can head a column of its own."""
    if not name.strip() or not name.isprintable() or len(name) > 200:
        raise input_error(where, "a name must be a short, printable word", "Rename it.")
    if name.casefold() in reserved:
        raise input_error(where, f"'{name}' is the name of a result column", "Rename it.")
    if name in taken:
        remedy = "A name is one indicator, factor, fixed parameter or noise parameter: keep one."
        raise input_error(where, f"'{name}' is used twice", remedy)
    if len(taken) >= MAX_NAMES:
        raise input_error(where, f"over {MAX_NAMES} parameters and indicators", "Use fewer.")


class ParameterTables:
    """Reads [factors], [fixed], [tune] and [noise], which share one set of names."""

    def __init__(self, top: TomlFields, words: Vocabulary, indicators: Sequence[str]) -> None:
        self._top, self._words, self._taken = top, words, list(indicators)
        self.factor_names: list[str] = []
        self._may_be_fixed: set[str] = set()
        """Those that may also be under [fixed]: tuned parameters, and conditional factors."""

    def _entries(self, key: str, reserved: Sequence[str]) -> list[tuple[str, object]]:
        entries = []
        for word, raw in list(self._top.table(key).raw.items())[: MAX_NAMES + 1]:
            with self._top.gathering():
                name = match_name(word, self._words.parameters) or word
                if not (key == "fixed" and name in self._may_be_fixed):
                    check_name(name, f"{key}.{name}", self._taken, reserved)
                    self._taken.append(name)
                entries.append((name, raw))
        return entries

    def revisions(self, directory: Path, use: RevisionUse) -> tuple[Revision, ...]:
        """Those that the key `revisions` names. They add a factor, so read them first."""
        if "revisions" in self._top.raw:
            self._taken.append(REVISION_FACTOR)
            self.factor_names.append(REVISION_FACTOR)
            with self._top.gathering():
                return read_revisions(self._top.raw["revisions"], directory, use)
        return ()

    def factors(self, directory: Path, *, continuous: bool) -> tuple[Factor, ...]:
        factors: list[Factor] = []
        for name, raw in self._entries("factors", RESULT_COLUMNS):
            self.factor_names.append(name)
            if match_name(name, table(self._top.raw, "when")):
                self._may_be_fixed.add(name)
            with self._top.gathering():
                factor = read_factor(name, raw, directory, continuous=continuous)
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

    def noise(self, directory: Path) -> dict[str, Distribution]:
        noise = {}
        for name, raw in self._entries("noise", TRIAL_COLUMNS):
            with self._top.gathering():
                drawn = read_distribution(raw, f"noise.{name}", directory)
                choices = tuple(self._words.value(name, choice) for choice in drawn.choices)
                noise[name] = replace(drawn, choices=choices)
        return noise
