"""Calling imported functions: each with the parameters that it takes, and a fresh input."""

import pickle
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from tuiexp.errors import RunError, suggest
from tuiexp.harness.batch import Batch, Settings
from tuiexp.harness.functions.plain_generator import PlainGenerator
from tuiexp.harness.functions.signatures import (
    INPUT_REMEDY,
    ParameterSharing,
    Signature,
    signature_of,
)
from tuiexp.harness.functions.targets import LibraryFunction, ReadyMadeInput, Target
from tuiexp.harness.libraries import loaded_types
from tuiexp.harness.results import TrialError, named_parts
from tuiexp.harness.trial_keys import whole_seed

_IMMUTABLE = (int, float, complex, str, bytes, type(None))

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Choice(Generic[T]):
    """Things of which a trial uses one. If there are several, a factor's value says which."""

    factor: str
    options: Mapping[Any, T]

    def at(self, settings: Settings) -> T:
        if len(self.options) > 1:
            return self.options[settings[self.factor]]
        return next(iter(self.options.values()))

    def of(self, others: Sequence[U]) -> "Choice[U]":
        """The same choice among the first of these."""
        return Choice(self.factor, dict(zip(self.options, others, strict=False)))


@dataclass(frozen=True)
class Input:
    """The arguments that `make_input` gave: in order, or by name."""

    values: Sequence[Any] = ()
    named: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Any, parameters: Collection[str]) -> "Input":
        """A tuple is several arguments, and so is a dict of the functions' `parameters`."""
        if type(result) is tuple:
            return cls(result)
        named = named_parts(result)
        if named and len(named) <= len(parameters) and all(key in parameters for key in named):
            return cls(named=named)
        return cls([result])

    def mutable(self) -> list[Any]:
        """The arguments that a function could change."""
        every = (*self.values, *self.named.values())
        immutable: tuple[type, ...] = (*_IMMUTABLE, *loaded_types("numpy", "generic"))
        return [value for value in every if not isinstance(value, immutable)]

    def changed_from(self, fresh: "Input") -> list[Any]:
        """The arguments that differ, or may, from those of the same input as it was made."""
        pairs = zip(self.mutable(), fresh.mutable(), strict=False)
        return [value for value, original in pairs if not _same(value, original)]


NO_INPUT = Input()


class Callee:
    """An imported function, with the parameters that it is given."""

    def __init__(
        self,
        target: Target,
        function: Any,
        signature: Signature,
        names: list[str],
        provided: list[str],
    ) -> None:
        self.name, self.function, self.signature = target.name, function, signature
        self.ready_made = isinstance(target, ReadyMadeInput)
        self.names, self.provided = names, provided
        self.by_name = all(argument.kind != "position" for argument in signature.arguments)

    @property
    def compiled(self) -> bool:
        """Whether it is a numba function that a compiled loop can call."""
        return bool(getattr(self.function, "targetoptions", {}).get("nopython"))

    def arguments(self, batch: Batch, row: int, key: int) -> dict[str, Any]:
        """A row's arguments by name, apart from `rng`."""
        settings = batch.settings(row)
        arguments = {name: settings[name] for name in self.names}
        if "seed" in self.provided:
            arguments["seed"] = whole_seed(key)
        if "trial" in self.provided:
            arguments["trial"] = batch.trial[row]
        return arguments

    def call(self, batch: Batch, row: int, key: int, made: Input = NO_INPUT) -> "partial[Any]":
        """The function with a row's arguments, its key's random numbers, and an input."""
        arguments = self.arguments(batch, row, key)
        if self.ready_made:
            arguments["rng"] = PlainGenerator(key)
        elif "rng" in self.provided:
            from tuiexp.harness.generators import new_generator

            arguments["rng"] = new_generator(key)
        if made is NO_INPUT and self.by_name:
            return partial(self.function, **arguments)
        return self._bound({**arguments, **made.named}, list(made.values))

    def share_of(self, made: Input) -> Input:
        """The input without the named arguments that are for other functions."""
        if not made.named or self.signature.takes_more:
            return made
        return Input(named={n: v for n, v in made.named.items() if n in self.signature.names})

    def _bound(self, keywords: dict[str, Any], values: list[Any]) -> "partial[Any]":
        """Give the values, in order, to the parameters that have none, mostly by position."""
        count, leading, gap = len(values), [], False
        for argument in self.signature.arguments:
            name, positional = argument.name, argument.kind != "keyword"
            if values and name not in keywords and (positional or argument.required):
                keywords[name] = values.pop(0)
            gap = gap or name not in keywords or not positional
            if not gap:
                leading.append(keywords.pop(name))
        if values and not self.signature.takes_more_values:
            raise TrialError(
                f"the input is {count:,} arguments, and {self.name} takes {count - len(values)}. "
                "A tuple that make_input returns is several arguments: for one, return (items,)."
            )
        return partial(self.function, *leading, *values, **keywords)


def callees(
    functions: Sequence[Target],
    makers: Sequence[Target],
    loaded: Sequence[Any],
    given: list[str],
) -> list[Callee]:
    """The functions and then the makers, which were `loaded` in that order, ready to be called."""
    targets = [*functions, *makers]
    signatures = [_signature(*pair) for pair in zip(targets, loaded, strict=True)]
    declared = {name for signature in signatures for name in signature.names}
    of_makers = {name for signature in signatures[len(functions) :] for name in signature.names}
    sharing = ParameterSharing(given, declared, of_makers)
    found = []
    for index, (target, signature) in enumerate(zip(targets, signatures, strict=True)):
        is_maker = index >= len(functions)
        names = sharing.names(signature, library=type(target) is LibraryFunction and not is_maker)
        if len(targets) == 1:
            names = given  # a decorator may take more than its signature shows
        # Checking the design has seen to the functions whose parameters it could read.
        unread = not target.signature.arguments and (is_maker or not makers)
        if unread and (waiting := sharing.waiting(signature)):
            remedy = "Give it a value or levels." + ("" if is_maker else f" {INPUT_REMEDY}")
            raise RunError(f"{target.name} needs '{waiting[0]}'. {remedy}")
        provided = sharing.provided(signature)
        found.append(Callee(target, loaded[index], signature, names, provided))
    for name in set(given) - {name for callee in found for name in callee.names}:
        raise RunError(f"no function has a parameter '{name}'. {suggest(name, sorted(declared))}")
    return found


def _signature(target: Target, function: Any) -> Signature:
    signature, written = signature_of(function), target.signature
    if written.arguments and set(signature.names).isdisjoint(written.names):
        # A decorator without functools.wraps hides the parameters.
        return replace(written, arguments=(*signature.arguments, *written.arguments))
    return signature


def _same(value: Any, original: Any) -> bool:
    try:
        return pickle.dumps(value) == pickle.dumps(original)
    except Exception:  # pickling runs the user's code, and can't do every object
        return False
