"""A view's options as fields, and the dialogs that change them."""

import math
from typing import Any

from textual.app import App
from textual.content import Content

from tuiexp.analysis.answer import Row
from tuiexp.analysis.views import VIEWS, WHERE, Request, ViewOption
from tuiexp.design.model import Design
from tuiexp.errors import input_error
from tuiexp.text import label, printable
from tuiexp.tui.bars import clickable
from tuiexp.tui.dialogs import ChoiceDialog, InputDialog, MenuItem

_AUTOMATIC, _TYPED = "\0automatic", "\0typed"


class OptionFields:
    """The options that the user has set. Each holds in every view that has it."""

    def __init__(self) -> None:
        self._values: dict[ViewOption, Any] = {}

    def request(self, view: str) -> Request:
        return Request(**{option.name: self._values.get(option) for option in VIEWS[view].options})

    def clear(self) -> None:
        self._values.clear()

    def narrow(self, row: Row, design: Design) -> bool:
        """Keep to the levels in this row or, if some points are left out already, to all again."""
        held = []
        for factor in design.factors:
            level = row.get(f"factor_{factor.name}", row.get(factor.name))
            if len(factor.levels) > 1 and level in factor.levels and factor.name.isidentifier():
                held.append(f"{factor.name} == {level!r}")
        before = self._values.get(WHERE)
        self._values[WHERE] = None if before else " and ".join(held) or None
        return bool(self._values[WHERE] != before)

    def shown(self, option: ViewOption) -> str:
        value = self._values.get(option)
        if isinstance(value, float):
            return label(value).removesuffix(".0")
        return "" if value is None else printable(label(value))

    def summary(self, view: str) -> str:
        options = VIEWS[view].options
        return ", ".join(f"{o.name}: {self.shown(o)}" for o in options if self.shown(o))

    def panel(self, view: str, width: int) -> Content:
        """Every field, for a wide screen. Each can be clicked."""
        rows = [Content.assemble(("Options  ", "bold"), ("o", "bold $accent"))]
        for option in VIEWS[view].options:
            value = (
                (self.shown(option), "bold $accent") if self.shown(option) else ("auto", "$muted")
            )
            row = Content.assemble((f"{option.name:<12}", "$primary"), value)
            row = row.truncate(width, ellipsis=True)
            rows.append(clickable(row, f"screen.option('{option.name}')"))
        return Content("\n").join(rows)

    def menu(self, view: str) -> ChoiceDialog[str]:
        choices = [
            MenuItem(option.name, option.name, self.shown(option) or "auto", option.help)
            for option in VIEWS[view].options
        ]
        return ChoiceDialog(f"Options of {view}", choices)

    async def edit(self, app: App[Any], option: ViewOption, design: Design) -> bool:
        """Ask for the option's value. Returns whether the user gave one."""
        current: str | None = self.shown(option)
        text = _TYPED
        if names := _names(option, design):
            choices = [MenuItem(name, name, details=option.help) for name in names]
            choices.append(MenuItem(_AUTOMATIC, "auto", "as the design suggests", option.help))
            if option.kind == "indicator":
                choices.append(MenuItem(_TYPED, "an expression...", details=option.help))
            chosen = await app.push_screen_wait(ChoiceDialog(option.name, choices, current))
            if chosen is None:
                return False
            text = chosen
        if text == _TYPED:
            prompt = f"{option.help}\nLeave it empty for the automatic choice."
            check = _number if option.kind == "number" else None
            typed = await app.push_screen_wait(
                InputDialog(option.name, prompt, current or "", check)
            )
            if typed is None:
                return False
            text = typed
        unset = text in ("", _AUTOMATIC)
        self._values[option] = None if unset else _number(text) if option.kind == "number" else text
        return True


def _names(option: ViewOption, design: Design) -> tuple[str, ...]:
    if option.name == "against":
        return (*design.indicators, *design.noise, *(f.name for f in design.factors if f.numeric))
    kinds = {"indicator": design.indicators, "factor": design.factor_names}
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
