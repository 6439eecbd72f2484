"""A function's parameters, and which of a design's parameters each function is given."""

import inspect
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tuiexp.options import option

PROVIDED = ("rng", "seed", "trial")
"""Parameters that each trial is given without the design naming them."""
INPUT_REMEDY = (
    f"If it is the input, use {option('make_input', 'random')}, "
    "or name another ready-made input or a function of your own."
)
Passing = Literal["position", "keyword", "either"]
_KINDS: dict[object, Passing] = {
    inspect.Parameter.POSITIONAL_ONLY: "position",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "either",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
}


@dataclass(frozen=True)
class FunctionArgument:
    """A parameter in a function's definition."""

    name: str
    annotation: str = ""
    required: bool = False
    default: bool | int | float | str | None = None
    """None unless it is a plain number, text or truth value."""
    help: str = ""
    choices: tuple[str, ...] = ()
    kind: Passing = "either"
    """How it can be passed."""


@dataclass(frozen=True)
class Signature:
    """What a function's source says of its parameters and its result."""

    docstring: str
    arguments: tuple[FunctionArgument, ...]
    takes_more: bool
    """Whether it has **keywords, or is defined in a way that hides its parameters."""
    outputs: tuple[str, ...]
    """The names in the dicts and named tuples that it is seen to return."""
    returns_value: bool = True
    """False if it is seen to return nothing."""
    times_itself: bool = False
    """Whether every result is seen to hold a `cpu_time` or `wall_time` of its own."""
    reads_clock: bool = False
    """Whether its own body is seen to call a clock. The run observes all other cases."""
    takes_more_values: bool = False
    """Whether it has *arguments, or hides its parameters."""
    values: int | None = None
    """How many arguments its result is seen to make, as an input: a tuple's length, or 1."""
    compiled: bool = False
    """Whether it is seen to be a numba function."""

    @property
    def names(self) -> list[str]:
        return [argument.name for argument in self.arguments]


UNKNOWN_SIGNATURE = Signature("", (), takes_more=True, outputs=(), takes_more_values=True)
"""The signature of a function that is imported or computed, and so can't be read."""


def signature_of(function: Any) -> Signature:
    """The parameters of a function that has been imported."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # Annotations would be evaluated now, and may name what only a type checker imports.
        options = {"annotation_format": Format.FORWARDREF}
    try:
        plain = getattr(function, "py_func", function)
        parameters = inspect.signature(plain, **options).parameters.values()
    except (ValueError, TypeError):  # as for many that are written in C
        return UNKNOWN_SIGNATURE
    kinds = {parameter.kind for parameter in parameters}
    return Signature(
        (inspect.getdoc(function) or "").partition("\n\n")[0],
        tuple(
            FunctionArgument(one.name, required=one.default is one.empty, kind=_KINDS[one.kind])
            for one in parameters
            if one.kind in _KINDS
        ),
        takes_more=inspect.Parameter.VAR_KEYWORD in kinds,
        outputs=(),
        takes_more_values=inspect.Parameter.VAR_POSITIONAL in kinds,
    )


@dataclass(frozen=True)
class ParameterSharing:
    """How a design's parameters are shared among its functions and the makers of their input."""

    given: Sequence[str]
    """The parameters that have values."""
    declared: Collection[str]
    """The parameters that any function or maker names."""
    of_makers: Collection[str]

    def names(self, signature: Signature, *, library: bool = False) -> list[str]:
        """What a function is given: what it names and, for **keywords, what nobody names.

        A library's optional parameter doesn't get a value that is meant for the input: the `n` of
        `numpy.diff` is no size.
        """
        own = {
            argument.name
            for argument in signature.arguments
            if argument.required or not (library and argument.name in self.of_makers)
        }
        more = signature.takes_more
        return [name for name in self.given if name in own or (more and name not in self.declared)]

    def provided(self, signature: Signature) -> list[str]:
        return [word for word in PROVIDED if word in signature.names and word not in self.given]

    def waiting(self, signature: Signature) -> list[str]:
        """The required arguments that no parameter supplies."""
        supplied = {*self.given, *PROVIDED}
        return [
            one.name for one in signature.arguments if one.required and one.name not in supplied
        ]
