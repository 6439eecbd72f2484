"""Which of a design's parameters each function is given, and which arguments nobody supplies."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR
from tuiexp.errors import Problem
from tuiexp.options import option
from tuiexp.programs.function.definition import Definition
from tuiexp.programs.function.source import Signature
from tuiexp.programs.interface import Parameter

PROVIDED = ("rng", "seed", "trial")
"""Parameters that each trial is given without the design naming them."""
INPUT_REMEDY = (
    f"If it is the input, use {option('make_input', 'random')}, "
    "or name another ready-made input or a function of your own."
)
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_SELECTORS = {
    PROGRAM_FACTOR: Parameter(PROGRAM_FACTOR, "algorithm", str, help="the functions to compare"),
    MAKE_INPUT: Parameter(MAKE_INPUT, "instance", str, help="what makes the input"),
}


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


def declared_parameters(
    functions: Sequence[Definition],
    makers: Sequence[Definition],
    selectors: Sequence[str],
    named: Collection[str],
) -> tuple[Parameter, ...]:
    """The parameters that a design may give. Those that wait for an input are left to it."""
    found = {name: _SELECTORS[name] for name in selectors}
    for definition in (*makers, *functions):
        is_maker = definition in makers
        for argument in definition.signature.arguments:
            name = argument.name
            waits = makers and not is_maker and argument.required and name not in named
            not_its_own = (
                definition.module and not (argument.required or is_maker) and name in found
            )
            if name in PROVIDED or name in selectors or waits or not_its_own:
                continue
            parameter = Parameter(
                name,
                "instance" if is_maker else "algorithm",
                _TYPES.get(argument.annotation),
                argument.default,
                argument.help,
                minimum=0 if definition.ready_made else None,
                choices=argument.choices,
                required=argument.required,
            )
            found[name] = _merged(found[name], parameter) if name in found else parameter
    return tuple(found.values())


def _merged(first: Parameter, second: Parameter) -> Parameter:
    """A parameter of two functions, which must suit both."""
    return replace(
        first,
        type=first.type or second.type,
        default=first.default if first.default == second.default else None,
        help=first.help or second.help,
        choices=first.choices if first.choices == second.choices else (),
        required=first.required or second.required,
    )


def input_problems(
    function: Definition, maker: Definition, sharing: ParameterSharing, where: str
) -> Iterator[Problem]:
    """How the input, as far as the maker's source shows it, fails to fit the function."""
    signature, made = function.signature, maker.signature
    waiting = sharing.waiting(signature)
    if made.outputs and set(made.outputs) <= set(sharing.declared):
        lacking = [name for name in waiting if name not in made.outputs]
    else:
        lacking = waiting[made.values :] if made.values else []
    if lacking:
        names = " and ".join(f"'{name}'" for name in lacking)
        remedy = (
            f"Give values, or have {option('make_input', 'file.py:function')} return every "
            "argument, in a tuple or by name in a dict."
        )
        what = f"{function.name} needs {names}, which the input '{maker.name}' doesn't supply"
        yield Problem(where, what, remedy)
    taken = {*sharing.names(signature, library=bool(function.module)), *PROVIDED}
    room = sum(
        one.required or one.kind != "keyword"
        for one in signature.arguments
        if one.name not in taken
    )
    if made.values and made.values > room and not signature.takes_more_values:
        if room:
            what = f"'{maker.name}' makes {made.values} arguments, and {function.name} takes {room}"
            yield Problem(
                where, what, "Return them in a dict, and each function gets those it names."
            )
        else:
            what = f"{function.name} has no parameter left to take the input"
            yield Problem(where, what, "Add one to the function, or remove this.")
