"""The growth view's findings in words."""

from collections import Counter

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.views.growth.curves import Curve, Curves
from tuiexp.stats.growth import DECREASING, EXPONENTIAL, EXPONENTS, NEAR, POWER, FittedModel
from tuiexp.text import interval, listing, number

_MAX_NAMED_CURVES, _MAX_NAMED_LAWS = 4, 3
"""In a sentence about several curves. The table names all their laws."""
_LOWER_TERMS = {
    ("1",): "a constant term",
    ("n",): "a linear term",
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
        return f"{start} {_one_curve(curves.each[0], curves.along)}{end}"
    if len(curves.fitted) <= _MAX_NAMED_CURVES:
        return f"{start} {_few_curves(selection, curves)}{end}"
    return f"{start} {_many_curves(curves.fitted)}{end}"


def exponent_text(exponent: float | None, low: float | None, high: float | None) -> str:
    """An exponent with the digits that its interval supports, and at most four decimals."""
    half = (high - low) / 2 if low is not None and high is not None else 0
    return number(exponent, half if half > 1e-3 else 1e-3)


def formula_text(found: FittedModel, size: str) -> str:
    """A fitted model as a formula of the size, in the indicator's own unit."""
    if found.model.of_log:
        rate, offset = found.coefficients
        growing = (
            f"2^({rate:.4g} {size})" if found.model.law == EXPONENTIAL else f"{size}^{rate:.4g}"
        )
        return f"{2**offset:.4g} {growing}"
    text = ""
    for coefficient, term in zip(found.coefficients, found.model.terms, strict=True):
        text += f" {'-' if coefficient < 0 else '+'} {float(f'{abs(coefficient):.4g}'):g}"
        if term != "1":
            text += f" {term.replace('n', size)}"
    return text.removeprefix(" +").strip()


def _one_curve(curve: Curve, along: str) -> str:
    laws = curve.laws
    if not laws:
        return (
            f"fits no growth law; over the last doubling its exponent is {curve.last_exponent:z.2f}"
        )
    if len(laws) > 1:
        return f"looks {_names(laws)}: the data fit each of these laws"
    if laws[0].model.law == EXPONENTIAL:
        step = 1 / laws[0].coefficients[0]
        return f"looks exponential, doubling each time {along} grows by about {step:,.3g}"
    if _exponent_agrees(curve):
        exponent = exponent_text(curve.exponent, curve.low, curve.high)
        if curve.high - curve.low > 1e-9:
            exponent += f" {interval(curve.low, curve.high)}"
        return f"looks {_names(laws)}, with exponent {exponent}"
    lower = _lower_terms(laws[0])
    return f"looks {_names(laws)}, with {lower}" if lower else f"looks {_names(laws)}"


def _few_curves(selection: Selection, curves: Curves) -> str:
    by_finding: dict[str, list[str]] = {}
    for curve in curves.fitted:
        laws, name = curve.laws, selection.name(curve.first, selection.others(curves.along))
        if not laws:
            name += f" (exponent {curve.last_exponent:z.2f} over the last doubling)"
        elif _exponent_agrees(curve) or len(laws) > _MAX_NAMED_LAWS:
            name += f" (exponent {curve.exponent:z.2f})"
        elif len(laws) == 1 and (lower := _lower_terms(laws[0])):
            name += f" (with {lower})"
        elif all(map(_lower_terms, laws)):
            name += " (with lower-order terms)"
        finding = f"looks {_names(laws)}" if laws else "fits no growth law"
        if len(laws) > _MAX_NAMED_LAWS:
            finding = "is too noisy to tell its law"
        by_finding.setdefault(finding, []).append(name)
    return "; it ".join(f"{finding} for {listing(names)}" for finding, names in by_finding.items())


def _many_curves(curves: list[Curve]) -> str:
    def finding(laws: list[FittedModel]) -> str:
        if len(laws) == 1:
            return f"looks {_names(laws)}"
        return "fits several laws" if laws else "fits no law"

    counts = Counter(finding(curve.laws) for curve in curves).most_common()
    parts = [f"{words} on {count:,}" for words, count in counts]
    parts[0] += f" of the {len(curves):,} curves"
    return listing(parts, len(parts))


def _names(laws: list[FittedModel]) -> str:
    names = [found.model.law for found in laws]
    *most, last = (f"like a {name}" if name == POWER else name for name in names)
    return f"{', '.join(most)} or {last}" if most else last


def _exponent_agrees(curve: Curve) -> bool:
    """Whether one law fits, and the slope over these sizes is that law's own exponent."""
    if len(laws := curve.laws) != 1:
        return False
    model = laws[0].model
    if model.law in EXPONENTS:
        return abs(curve.exponent - EXPONENTS[model.law]) <= NEAR
    return model.law in (POWER, DECREASING) and model.of_log


def _lower_terms(found: FittedModel) -> str:
    return "" if found.model.of_log else _LOWER_TERMS.get(found.model.terms[1:], "")
