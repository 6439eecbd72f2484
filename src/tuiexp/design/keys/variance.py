"""The keys of [variance], which are the techniques of variance reduction."""

import math
from collections.abc import Iterator
from dataclasses import replace

from tuiexp.design.distributions import Distribution
from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.trials import block_problems
from tuiexp.design.keys.types import Entry, Names, ValueType, number, some_of, table_of, whole
from tuiexp.design.model import Design
from tuiexp.design.noise import read_distribution
from tuiexp.errors import Problem, input_error

MAX_STRATA = 1000
MAX_POST_STRATA = 20
_NOISE = Names(
    "noise parameter", lambda design: tuple(design.noise), "Add one under [noise], or remove this."
)
_CONTROL = Names("indicator or noise parameter", lambda design: (*design.noise, *design.indicators))
_MEANS, _MIRRORED = table_of(number(), _CONTROL), some_of(_NOISE)


def _read_controls(entry: Entry) -> dict[str, float] | None:
    if isinstance(entry.raw, list | str):
        remedy = "Give each with its known mean: controls = { x = 0.5 }."
        raise input_error(entry.where, "a control needs its mean", remedy)
    return _MEANS.read(entry)


def _control_problems(design: Design) -> Iterator[Problem]:
    """A wrong mean would bias every estimate, and a noise parameter's can be worked out."""
    for name, mean in design.variance.controls.items():
        where, drawn = f"variance.controls.{name}", design.noise.get(name)
        if drawn and not drawn.numeric:
            yield Problem(where, "a control must be a number", "Use post_stratify for it.")
        elif drawn:
            from tuiexp.design.sampling import expectation

            if not math.isclose(mean, true := expectation(drawn), rel_tol=1e-6, abs_tol=1e-12):
                yield Problem(where, f"the mean of {drawn} is not {mean:g}", f"Write {true:.9g}.")


def _read_antithetic(entry: Entry) -> tuple[str, ...] | None:
    if entry.raw is True and not entry.design.noise:
        raise input_error(entry.where, "this needs a noise parameter", _NOISE.lacking)
    if isinstance(entry.raw, bool):
        return tuple(entry.design.noise) if entry.raw else ()
    return _MIRRORED.read(entry)


def _read_proposal(entry: Entry) -> Distribution:
    proposal = read_distribution(entry.raw, entry.where)
    drawn = entry.design.noise[_NOISE.spelled(entry.name, entry)]
    if not proposal.covers(drawn):
        what = f"{proposal} can't produce every value that {drawn} can"
        raise input_error(entry.where, what, "Choose a proposal of the same kind that covers them.")
    return proposal


def _stratified_twice(design: Design) -> Iterator[Problem]:
    for name in design.variance.stratify.keys() & design.variance.post_stratify.keys():
        what = f"'{name}' is stratified already"
        yield Problem("variance.post_stratify", what, "Keep one of the two.")


VARIANCE = grouped(
    "Variance",
    Key(
        "variance.controls",
        replace(_MEANS, read=_read_controls, limits=""),
        "Controls",
        "Control variates: indicators or noise parameters, with their known means.",
        unset="add name = known mean",
        example={"x": 0.5},
        check=_control_problems,
    ),
    Key(
        "variance.antithetic",
        replace(_MIRRORED, read=_read_antithetic),
        "Antithetic",
        "The noise parameters that are drawn in mirrored pairs of trials, or `true` for all.",
        check=block_problems,
    ),
    Key(
        "variance.stratify",
        table_of(whole(2, MAX_STRATA), _NOISE),
        "Stratify",
        "A noise parameter, and a number of equally likely strata. Each block of trials draws "
        "from each stratum once.",
        unset="add noise = strata",
        example={"x": 10},
        check=block_problems,
    ),
    Key(
        "variance.post_stratify",
        table_of(whole(2, MAX_POST_STRATA), _NOISE),
        "Post-stratify",
        "A noise parameter, and a number of strata. The draws are free, and the estimate is "
        "corrected for the strata that they fell in.",
        unset="add noise = strata",
        example={"x": 5},
        check=_stratified_twice,
    ),
    Key(
        "variance.importance",
        table_of(ValueType(_read_proposal, write=lambda proposal: proposal.as_toml), _NOISE),
        "Importance",
        "A noise parameter, and another distribution to draw it from. The trials are weighted to "
        "make up for it.",
        unset="add noise = proposal",
        example={"x": "normal(4, 1)"},
    ),
    manual="methods.md#variance-reduction",
)
