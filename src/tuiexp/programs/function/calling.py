"""Calling imported functions: each with the parameters that it takes, and a fresh input."""

import pickle
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from tuiexp.errors import RunError, suggest
from tuiexp.programs.batch import Batch
from tuiexp.programs.function.arguments import INPUT_REMEDY, ParameterSharing
from tuiexp.programs.function.definition import Definition
from tuiexp.programs.function.source import Signature, signature_of
from tuiexp.programs.generators import generator, whole_seed
from tuiexp.programs.results import TrialError, named_parts

_IMMUTABLE = (int, float, complex, str, bytes, type(None), np.generic)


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
        return [value for value in every if not isinstance(value, _IMMUTABLE)]

    def changed_from(self, fresh: "Input") -> list[Any]:
        """The arguments that differ, or may, from those of the same input as it was made."""
        pairs = zip(self.mutable(), fresh.mutable(), strict=False)
        return [value for value, original in pairs if not _same(value, original)]


NO_INPUT = Input()


class Callee:
    """An imported function, with the parameters that it is given."""

    def __init__(
        self, name: str, function: Any, signature: Signature, names: list[str], provided: list[str]
    ) -> None:
        self.name, self.function, self.signature = name, function, signature
        self.names, self.provided = names, provided
        self.by_name = all(argument.kind != "position" for argument in signature.arguments)

    @property
    def compiled(self) -> bool:
        """Whether it is a numba function that a compiled loop can call."""
        return bool(getattr(self.function, "targetoptions", {}).get("nopython"))

    def arguments(self, batch: Batch, row: int, key: int, rng_seed: bytes) -> dict[str, Any]:
        """A row's arguments by name, with random numbers from its key and `rng_seed`."""
        arguments: dict[str, Any] = {}
        if self.names:
            settings = batch.settings(row)
            for name in self.names:
                arguments[name] = settings[name]
        if "rng" in self.provided:
            arguments["rng"] = generator(rng_seed)
        if "seed" in self.provided:
            arguments["seed"] = whole_seed(key)
        if "trial" in self.provided:
            arguments["trial"] = batch.trial.item(row)
        return arguments

    def call(
        self, batch: Batch, row: int, key: int, rng_seed: bytes, made: Input = NO_INPUT
    ) -> "partial[Any]":
        """The function with a row's `arguments` and an input that was made for it."""
        arguments = self.arguments(batch, row, key, rng_seed)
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
    functions: Sequence[Definition],
    makers: Sequence[Definition],
    loaded: Sequence[Any],
    given: list[str],
) -> list[Callee]:
    """The functions and then the makers, which were `loaded` in that order, ready to be called."""
    definitions = [*functions, *makers]
    signatures = [_signature(*pair) for pair in zip(definitions, loaded, strict=True)]
    declared = {name for signature in signatures for name in signature.names}
    of_makers = {name for signature in signatures[len(functions) :] for name in signature.names}
    sharing = ParameterSharing(given, declared, of_makers)
    found = []
    for index, (definition, signature) in enumerate(zip(definitions, signatures, strict=True)):
        is_maker = index >= len(functions)
        names = sharing.names(signature, library=bool(definition.module) and not is_maker)
        if len(definitions) == 1:
            names = given  # a decorator may take more than its signature shows
        # Checking the design has seen to the functions whose parameters it could read.
        unread = not definition.signature.arguments and (is_maker or not makers)
        if unread and (waiting := sharing.waiting(signature)):
            remedy = "Give it a value or levels." + ("" if is_maker else f" {INPUT_REMEDY}")
            raise RunError(f"{definition.name} needs '{waiting[0]}'. {remedy}")
        provided = sharing.provided(signature)
        found.append(Callee(definition.name, loaded[index], signature, names, provided))
    for name in set(given) - {name for callee in found for name in callee.names}:
        raise RunError(f"no function has a parameter '{name}'. {suggest(name, sorted(declared))}")
    return found


def _signature(definition: Definition, function: Any) -> Signature:
    signature, written = signature_of(function), definition.signature
    if written.arguments and set(signature.names).isdisjoint(written.names):
        # A decorator without functools.wraps hides the parameters.
        return replace(written, arguments=(*signature.arguments, *written.arguments))
    return signature


def _same(value: Any, original: Any) -> bool:
    try:
        return pickle.dumps(value) == pickle.dumps(original)
    except Exception:  # pickling runs the user's code, and can't do every object
        return False
