"""The growth view's findings in words."""

from collections import Counter

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.notes import with_interval
from tuiexp.analysis.formatting.turns import turn_phrase
from tuiexp.analysis.views.growth.curves import Curve, Curves
from tuiexp.stats.growth import EXPONENTS, NEAR, FittedLaw
from tuiexp.stats.growth_models import DECREASING, EXPONENTIAL, FREE_BASE, FREE_POWER, POWER
from tuiexp.text import interval, listing, number

_MAX_NAMED_CURVES, _MAX_NAMED_LAWS = 4, 3
"""In a sentence about several curves. The table names all their laws."""
_LOWER_TERMS = {
    ("1",): "a constant term",
    ("n",): "a linear term",
    ("n^2",): "a quadratic term",
    ("n", "1"): "a linear term and a constant",
}


def growth_sentence(selection: Selection, curves: Curves) -> str:
    start = f"As {curves.along} grows, {selection.indicator.name}"
    end = (
        "."
        if selection.estimates.complete.all()
        else "; levels with unfinished trials are left out."
    )
    if len(curves.each) == 1:
        return f"{start} {_one_curve(selection, curves, curves.each[0])}{end}"
    if len(curves.fitted) <= _MAX_NAMED_CURVES:
        return f"{start} {_few_curves(selection, curves)}{end}"
    return f"{start} {_many_curves(curves.fitted)}{end}"


def exponent_text(exponent: float | None, low: float | None, high: float | None) -> str:
    """An exponent with the digits that its interval supports, and at most four decimals."""
    half = (high - low) / 2 if low is not None and high is not None else 0
    return number(exponent, half if half > 1e-3 else 1e-3)


def prediction_sentence(selection: Selection, curves: Curves, size: float) -> str:
    """The predictions of a few curves, and the commonest reason for any that are withheld."""
    name, others = selection.indicator.name, selection.others(curves.along)
    at = f"{curves.along} = {number(size)}"
    given = [curve for curve in curves.each if not curve.prediction.withheld]
    withheld = [curve for curve in curves.each if curve.prediction.withheld]
    reasons = Counter(curve.prediction.withheld for curve in withheld).most_common()
    why = f"{'mostly ' * (len(reasons) > 1)}because {reasons[0][0]}" if reasons else ""
    if not given:
        return (
            f"There is no prediction of {name} at {at}, {why}. {growth_sentence(selection, curves)}"
        )
    laws = {curve.prediction.law for curve in given}
    law = f"the {laws.pop().removesuffix(' law')} law holds" if len(laws) == 1 else "the laws hold"
    if len(given) > _MAX_NAMED_CURVES:
        sentence = (
            f"The table predicts {name} at {at} for {len(given):,} curves, if {law} that far."
        )
    else:
        parts = [
            with_interval(selection.indicator, *curve.prediction[:3])
            + f" for {selection.name(curve.first, others)}" * (len(curves.each) > 1)
            for curve in given
        ]
        sentence = f"At {at}, {name} should be {listing(parts)}, if {law} that far."
    if withheld:
        names = listing(selection.names([curve.first for curve in withheld], others), 3)
        sentence += f" There is no prediction for {names}, {why}."
    return sentence


def formula_text(law: FittedLaw, size: str) -> str:
    """A fitted model as a formula of the size, in the indicator's own unit."""
    found, text = law.regression, ""
    rate = found.rate[0]
    for coefficient, term in zip(found.coefficients[0], found.model.terms, strict=True):
        if term == FREE_BASE:
            coefficient, term = coefficient / 2 ** (rate * found.largest), f"2^({rate:.4g} n)"
        elif term == FREE_POWER:
            coefficient, term = coefficient / found.largest**rate, f"n^{rate:.4g}"
        text += f" {'-' if coefficient < 0 else '+'} {float(f'{abs(coefficient):.4g}'):g}"
        if term != "1":
            text += f" {term.replace('n', size)}"
    return text.removeprefix(" +").strip()


def _one_curve(selection: Selection, curves: Curves, curve: Curve) -> str:
    laws, along = curve.laws, curves.along
    if turn := _turn(selection, curves, curve):
        return turn
    if curve.hidden:
        return f"{_change(curve)}, which is too little to show its law"
    if not laws:
        return (
            f"fits no growth law; over the last doubling its exponent is {curve.last_exponent:z.2f}"
        )
    if len(laws) > 1:
        return f"looks {_names(laws)}: the data fit each of these laws"
    lower, rate = _lower_terms(laws[0]), laws[0].regression.rate[0]
    if laws[0].name == EXPONENTIAL:
        doubling = f"doubling each time {along} grows by about {1 / rate:,.3g}"
        return f"looks exponential, {doubling}" + (", on top of a constant" if lower else "")
    if laws[0].name == POWER and lower:
        return f"looks like {along}^{rate:.2f}, with {lower}"
    if _exponent_agrees(curve):
        exponent = exponent_text(curve.exponent, curve.low, curve.high)
        if curve.high - curve.low > 1e-9:
            exponent += f" {interval(curve.low, curve.high)}"
        own = EXPONENTS.get(laws[0].name, curve.exponent)
        nearly = "" if curve.low - 1e-9 <= own <= curve.high + 1e-9 else "nearly "
        return f"looks {nearly}{_names(laws)}, with exponent {exponent}"
    return f"looks {_names(laws)}, with {lower}" if lower else f"looks {_names(laws)}"


def _turn(selection: Selection, curves: Curves, curve: Curve) -> str:
    """How the curve falls and then rises, or the reverse, if it does."""
    return turn_phrase(
        selection, curves.along, curves.sizes[curve.points], selection.means[curve.points]
    )


def _change(curve: Curve) -> str:
    size = abs(curve.change - 1)
    return f"{'rises' if curve.change > 1 else 'falls'} by only {size:.{1 if size < 0.1 else 0}%}"


def _few_curves(selection: Selection, curves: Curves) -> str:
    by_finding: dict[str, list[str]] = {}
    for curve in curves.fitted:
        laws, name = curve.laws, selection.name(curve.first, selection.others(curves.along))
        if turn := _turn(selection, curves, curve):
            by_finding.setdefault(turn, []).append(name)
            continue
        if curve.hidden:
            name += f" ({curve.change - 1:+.0%})"
        elif not laws:
            name += f" (exponent {curve.last_exponent:z.2f} over the last doubling)"
        elif _exponent_agrees(curve) or len(laws) > _MAX_NAMED_LAWS:
            name += f" (exponent {curve.exponent:z.2f})"
        elif len(laws) == 1 and (lower := _lower_terms(laws[0])):
            name += f" (with {lower})"
        elif all(map(_lower_terms, laws)):
            name += " (with lower-order terms)"
        finding = f"looks {_names(laws)}" if laws else "fits no growth law"
        if curve.hidden:
            finding = "changes too little to show its law"
        elif len(laws) > _MAX_NAMED_LAWS:
            finding = "is too noisy to tell its law"
        by_finding.setdefault(finding, []).append(name)
    return "; it ".join(f"{finding} for {listing(names)}" for finding, names in by_finding.items())


def _many_curves(curves: list[Curve]) -> str:
    def finding(laws: list[FittedLaw]) -> str:
        if len(laws) == 1:
            return f"looks {_names(laws)}"
        return "fits several laws" if laws else "fits no law"

    counts = Counter(finding(curve.laws) for curve in curves).most_common()
    parts = [f"{words} on {count:,}" for words, count in counts]
    parts[0] += f" of the {len(curves):,} curves"
    return listing(parts, len(parts))


def _names(laws: list[FittedLaw]) -> str:
    names = [found.name for found in laws]
    *most, last = (f"like a {name}" if name == POWER else name for name in names)
    return f"{', '.join(most)} or {last}" if most else last


def _exponent_agrees(curve: Curve) -> bool:
    """Whether one law fits, and the slope over these sizes is that law's own exponent."""
    if len(laws := curve.laws) != 1:
        return False
    model = laws[0].regression.model
    if model.law in EXPONENTS:
        return abs(curve.exponent - EXPONENTS[model.law]) <= NEAR
    return model.law in (POWER, DECREASING) and model.terms == (FREE_POWER,)


def _lower_terms(found: FittedLaw) -> str:
    return _LOWER_TERMS.get(found.regression.model.terms[1:], "")
