"""The parameters that a design's functions declare, and the arguments that nobody supplies."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tuiexp.design.model import CODE, MAKE_INPUT, PROGRAM_FACTOR, PYTHON
from tuiexp.errors import Problem
from tuiexp.harness.functions.signatures import PROVIDED, ParameterSharing
from tuiexp.options import option
from tuiexp.programs.function.definition import Definition
from tuiexp.programs.interface import Parameter

_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_SELECTORS = {
    PROGRAM_FACTOR: Parameter(PROGRAM_FACTOR, "algorithm", str, help="the functions to compare"),
    CODE: Parameter(CODE, "algorithm", str, help="the statements to compare"),
    PYTHON: Parameter(PYTHON, "algorithm", str, help="the interpreters to compare"),
    MAKE_INPUT: Parameter(MAKE_INPUT, "instance", str, help="what makes the input"),
}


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
