"""A view's options as fields, and the dialogs that change them."""

import math
from typing import Any

from textual.app import App
from textual.content import Content

from tuiexp.analysis.answer import Row
from tuiexp.analysis.declaration import FIGURE_OPTIONS, WHERE, ViewOption
from tuiexp.analysis.views import VIEWS, Request
from tuiexp.design.model import Design
from tuiexp.errors import input_error
from tuiexp.text import label, printable
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.dialogs import InputDialog
from tuiexp.tui.header_footer import clickable

_DEFAULT, _TYPED = "\0default", "\0typed"


class OptionFields:
    """The options that the user has set.

    Each holds in every view that has it, except that a figure's options belong to one view.
    """

    def __init__(self) -> None:
        self._values: dict[tuple[ViewOption, str], Any] = {}
        self.in_use: dict[str, str] = {}
        """What the unset options of the view on show come to."""

    def request(self, view: str) -> Request:
        options = VIEWS[view].options
        return Request.of(**{o.name: self._values.get(_slot(view, o)) for o in options})

    def clear(self) -> None:
        self._values.clear()

    def narrow(self, row: Row, design: Design) -> bool:
        """Keep to the levels in this row or, if some points are left out already, to all again."""
        levels = {factor.name: factor.levels for factor in design.varied}
        levels |= {name: tuple(one.values.values()) for name, one in design.attributes.items()}
        held = []
        for name, known in levels.items():
            level = row.get(f"factor_{name}", row.get(name))
            if level in known and name.isidentifier():
                held.append(f"{name} == {level!r}")
        slot = _slot("", WHERE)
        before = self._values.get(slot)
        self._values[slot] = None if before else " and ".join(held) or None
        return bool(self._values[slot] != before)

    def typed(self, view: str, option: ViewOption) -> str:
        """The value that the user has set, if any."""
        value = self._values.get(_slot(view, option))
        if isinstance(value, float):
            return label(value).removesuffix(".0")
        return "" if value is None else printable(label(value))

    def _default(self, option: ViewOption) -> str:
        return printable(self.in_use.get(option.name, ""))

    def summary(self, view: str) -> str:
        typed = {option.name: self.typed(view, option) for option in VIEWS[view].options}
        return ", ".join(f"{name}: {value}" for name, value in typed.items() if value)

    def panel(self, view: str, width: int) -> Content:
        """The fields that have a value, for a wide screen. Each can be clicked."""
        rows = [Content.assemble(("Options  ", "bold"), ("O", "bold $accent"))]
        for option in VIEWS[view].options:
            typed = self.typed(view, option)
            if typed or option not in FIGURE_OPTIONS:
                value = (typed, "bold $accent") if typed else (self._default(option), "$muted")
                row = Content.assemble((f"{option.name:<12}", "$primary"), value)
                row = row.truncate(width, ellipsis=True)
                rows.append(clickable(row, f"screen.option('{option.name}')"))
        return Content("\n").join(rows)

    def menu(self, view: str) -> ChoiceDialog[str]:
        choices = [
            MenuItem(o.name, o.name, self.typed(view, o) or self._default(o), o.help)
            for o in VIEWS[view].options
        ]
        return ChoiceDialog(f"Options of {view}", choices)

    async def edit(self, app: App[Any], view: str, option: ViewOption, design: Design) -> bool:
        """Ask for the option's value. Returns whether the user gave one."""
        current, default = self.typed(view, option), self._default(option)
        text: str | None = _TYPED
        if names := _names(option, design):
            choices = [MenuItem(name, name, details=option.help) for name in names]
            choices.append(MenuItem(_DEFAULT, "the default", default, option.help))
            if option.kind != "choice":
                other = "an expression..." if option.kind == "indicator" else "another..."
                choices.append(MenuItem(_TYPED, other, details=option.help))
            dialog = ChoiceDialog(option.name, choices, current or default)
            text = await app.push_screen_wait(dialog)
        if text == _TYPED:
            usual = f"the default, which is {default}" if default else "the default"
            prompt = f"{option.help}\nLeave it empty for {usual}."
            check = _number if option.kind == "number" else None
            text = await app.push_screen_wait(InputDialog(option.name, prompt, current, check))
        if text is None:
            return False
        text = "" if text == _DEFAULT else text
        value = _number(text) if option.kind == "number" else text or None
        self._values[_slot(view, option)] = value
        return True


def _slot(view: str, option: ViewOption) -> tuple[ViewOption, str]:
    return option, view if option in FIGURE_OPTIONS else ""


def _names(option: ViewOption, design: Design) -> tuple[str, ...]:
    """The values to choose from. Without any, the option is typed."""
    if option.kind == "quantity":
        return (*design.indicators, *design.noise, *(f.name for f in design.factors if f.numeric))
    if option.kind == "rival" and design.rivals:
        return tuple(map(label, design.factor(design.rivals).levels))
    kinds = {"indicator": design.indicators, "factor": (*design.factor_names, *design.attributes)}
    return kinds.get(option.kind, option.choices)


def _number(text: str) -> float | None:
    if not text:
        return None
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise input_error("", f"'{text}' is not a number", "Write it as in 0.05.")
