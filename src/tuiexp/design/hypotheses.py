"""Reading what a hypothesis expects, and finding the design points that it is about."""

import math
import re
from collections.abc import Sequence

from tuiexp.design.attributes import attribute_values
from tuiexp.design.conditions import operand
from tuiexp.design.expression import MAX_LENGTH, Expression
from tuiexp.design.levels.typed_text import in_quotes
from tuiexp.design.model import ABSENT, Design, Point
from tuiexp.design.model.hypothesis import Expectation, Hypothesis
from tuiexp.design.toml_fields import shown
from tuiexp.errors import input_error, match_name, require_name
from tuiexp.text import label

FORMS = (
    "a < b or a > b, perhaps with a factor, as in a < 0.95 * b; a < 15; a == b; "
    "exponent(a) in 1.9..2.1; or crossover(a, b) in 400..500"
)
_NUMBER = r"[-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_WORD = r"[\w.][\w.:/+-]*"
_NAME = rf"""(?:"[^"]+"|'[^']+'|`[^`]+`|{_WORD})"""
_RANGE = rf" in (?P<low>{_NUMBER}) ?\.\. ?(?P<high>{_NUMBER})"
_PATTERNS = {
    "bound": rf"(?P<a>{_NAME}) ?(?P<sign>[<>]) ?(?P<value>{_NUMBER})",
    "order": rf"(?P<a>{_NAME}) ?(?P<sign>[<>]) ?(?:(?P<value>{_NUMBER}) ?\* ?)?(?P<b>{_NAME})",
    "equal": rf"(?P<a>{_NAME}) ?== ?(?P<b>{_NAME})",
    "exponent": rf"exponent ?\( ?(?P<a>{_NAME}) ?\){_RANGE}",
    "crossover": rf"crossover ?\( ?(?P<a>{_NAME}) ?, ?(?P<b>{_NAME}) ?\){_RANGE}",
}
MIN_SIZES = 3
"""An exponent is fitted to at least so many sizes."""


def read_expectation(text: str, where: str) -> Expectation:
    """Raises InputError, with the forms that are allowed, if the text has none of them."""
    for form, pattern in _PATTERNS.items() if len(text) <= MAX_LENGTH else ():
        spaced = pattern.replace(" ?", r"\s*").replace(" ", r"\s+")
        if found := re.fullmatch(spaced, text.strip(), re.IGNORECASE):
            return _expectation(form, found.groupdict(), where)
    remedy = f"Write {FORMS}. Quote a rival's name that is not a plain word."
    raise input_error(where, f"{shown(text)} has none of the forms of a hypothesis", remedy)


def _expectation(form: str, parts: dict[str, str], where: str) -> Expectation:
    names = (parts.get(side, "") for side in "ab")
    a, b = (name[1:-1] if name[:1] in ("'", '"', "`") else name for name in names)
    if form == "equal":
        return Expectation("equal", a, b)
    if "low" in parts:
        low, high = _number(parts["low"]), _number(parts["high"])
        if not -math.inf < low < high < math.inf:
            raise input_error(where, "this range is empty", "Put its smaller end first.")
        return Expectation("exponent" if form == "exponent" else "crossover", a, b, low, high)
    value = _number(parts["value"] or "1")
    if not math.isfinite(value) or (form == "order" and value <= 0):
        raise input_error(where, f"{parts['value']} can't be used here", f"Write {FORMS}.")
    low, high = (-math.inf, value) if parts["sign"] == "<" else (value, math.inf)
    return Expectation("order" if form == "order" else "bound", a, b, low, high)


def _number(text: str) -> float:
    return float(text.replace("_", ""))


def written_name(level: object) -> str:
    """A rival's level as a hypothesis spells it."""
    text = label(level)
    plain = re.fullmatch(_WORD, text) and not re.fullmatch(_NUMBER, text, re.IGNORECASE)
    return text if plain else in_quotes(text)


class Subject:
    """The indicator and the design points that a hypothesis is about.

    Raises InputError if the design has no such points, or can't test the hypothesis on them.
    """

    def __init__(
        self, hypothesis: Hypothesis, design: Design, points: Sequence[Point], where: str
    ) -> None:
        self._design, self._points, self._where = design, points, where
        self.expected = expected = read_expectation(hypothesis.expect, where)
        self.indicator = self._indicator(hypothesis.indicator)
        chosen = self._chosen(hypothesis.where)
        self.a = self._points_of(expected.a, chosen)
        self.b = self._points_of(expected.b, chosen) if expected.b else []
        """The numbers of each side's points."""
        if not self.a or (expected.b and not self.b):
            raise input_error(where, "no design point fits this hypothesis", "Loosen its where.")
        if self.a == self.b:
            raise input_error(where, "this compares a rival with itself", "Name two rivals.")
        if expected.form in ("exponent", "crossover"):
            self._require_sizes(MIN_SIZES if expected.form == "exponent" else 2)

    def _indicator(self, word: str) -> str:
        """As it is given, or as it is named in place of a rival, or else the first."""
        design, first = self._design, self.expected.a
        if word:
            return require_name(word, design.indicators, self._where, "indicator")
        named = None if match_name(first, self._levels) else match_name(first, design.indicators)
        return named or design.indicators[0]

    @property
    def _levels(self) -> list[str]:
        rivals = self._design.rivals
        return list(map(label, self._design.factor(rivals).levels)) if rivals else []

    def _chosen(self, condition: str) -> list[int]:
        if not condition:
            return list(range(len(self._points)))
        design = self._design
        names = [*design.factor_names, *design.attributes, *design.fixed]
        words = [value for one in design.attributes.values() for value in one.values.values()]
        holds = Expression(condition, self._where, names, words=[*design.words, *map(str, words)])

        def fits(point: Point) -> bool:
            levels = dict(zip(design.factor_names, point, strict=True))
            values = {**design.fixed, **attribute_values(design, point), **levels}
            known = {n: operand(values[n]) for n in holds.names if values.get(n, ABSENT) != ABSENT}
            return bool(holds({name: known.get(name) for name in holds.names}))

        return [number for number, point in enumerate(self._points) if fits(point)]

    def _points_of(self, name: str, chosen: list[int]) -> list[int]:
        """Those of a rival. The indicator's name stands for all of them."""
        design, levels = self._design, self._levels
        if not (self.expected.b or match_name(name, levels)) and match_name(name, [self.indicator]):
            return chosen
        if not design.rivals:
            remedy = f"Name the indicator in its place, as in {self.indicator} < 15."
            raise input_error(self._where, f"there are no rivals, so none is '{name}'", remedy)
        level = require_name(name, levels, self._where, f"level of {design.rivals}")
        column = design.factor_names.index(design.rivals)
        return [number for number in chosen if label(self._points[number][column]) == level]

    def _require_sizes(self, least: int) -> None:
        size = self._design.roles.size
        column = self._design.factor_names.index(size) if size else None
        if column is None or len({self._points[number][column] for number in self.a}) < least:
            what = f"this needs a numeric factor with {least} or more levels, besides the rivals"
            raise input_error(self._where, what, "Add sizes, or loosen its where.")
