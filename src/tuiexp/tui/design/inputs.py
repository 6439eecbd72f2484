"""The row that says what makes the input of a design's functions."""

from collections.abc import Iterator, Sequence

from tuiexp.design.document import FACTORS, FIXED, PARAMETER_TABLES, Document, get, listed, put
from tuiexp.design.keys.program import INPUT
from tuiexp.design.model import MAKE_INPUT
from tuiexp.harness.functions.inputs import READY_MADE
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.text import counted, label
from tuiexp.tui.design.key_rows import key_help
from tuiexp.tui.design.parameters import assign, has_input_row
from tuiexp.tui.design.row import Change, Checkbox, FormRow, toggled

_HELP = f"{key_help(INPUT)} Tick several to try each."
_OWN_HELP = (
    "A function of your own that returns the input, as file.py:function. It may take rng and any "
    "parameters, such as n."
)


def chosen_inputs(document: Document) -> list[str]:
    places = ((MAKE_INPUT,), (FACTORS, MAKE_INPUT), (FIXED, MAKE_INPUT))
    return [label(one) for place in places for one in listed(document, *place)]


def set_inputs(document: Document, inputs: Sequence[str]) -> None:
    """One input is the key `make_input`, and several are the levels of a factor."""
    put(document, (MAKE_INPUT,), inputs[0] if len(inputs) == 1 else None)
    assign(document, MAKE_INPUT, FACTORS if len(inputs) > 1 else None, [*inputs])


def input_rows(document: Document, found: CheckedDesign) -> Iterator[FormRow]:
    chosen = chosen_inputs(document)
    wanted = has_input_row(document, found) and (chosen or found.program)
    if not wanted and get(document, MAKE_INPUT) is None:
        return

    def toggling(name: str) -> Change:
        return lambda document: set_inputs(document, [*map(str, toggled(chosen, name))])

    boxes = [
        Checkbox(name, name in chosen, toggling(name), _about(name))
        for name in dict.fromkeys([*READY_MADE, *chosen])
    ]
    several = len(chosen) > 1
    yield FormRow(
        (MAKE_INPUT,),
        INPUT.label,
        help=_HELP,
        aside=counted(len(chosen), "level") if several else "",
        aside_is_count=several,
        role=found.design.roles.of(MAKE_INPUT) or "",
        depth=1,
        fields=(MAKE_INPUT, *(f"{mode}.{MAKE_INPUT}" for mode in PARAMETER_TABLES)),
        write=lambda document, text: set_inputs(
            document, [*dict.fromkeys([*chosen, *filter(None, [text.strip()])])]
        ),
        adds=True,
        clear=lambda document: set_inputs(document, []),
        boxes=[*boxes, Checkbox("your own", False, None, _OWN_HELP)],
    )


def _about(name: str) -> str:
    return f"{name}: {READY_MADE[name]}.\n{_HELP}" if name in READY_MADE else ""
