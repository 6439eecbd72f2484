"""The table [outputs] of a design."""

from collections.abc import Sequence
from dataclasses import fields as dataclass_fields
from typing import Literal

from tuiexp.design.margin import read_margin
from tuiexp.design.model import (
    Outputs,
)
from tuiexp.design.parameters import MAX_NAMES
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import require_name

VIEWS = (
    *("summary", "compare", "crossover", "growth", "effects"),
    *("distribution", "correlation", "suite", "variance", "plan", "revisions", "tuning"),
    "anytime",
)


def read_outputs(top: TomlFields, factors: Sequence[str]) -> Outputs:
    fields = top.table("outputs", [key.name for key in dataclass_fields(Outputs)])
    chosen, views = {}, []
    for key in ("x", "series", "compare", "instances"):
        with fields.gathering():
            if word := fields.text(key):
                chosen[key] = require_name(word, factors, fields.where(key), "factor")
    for word in fields.texts("views")[:MAX_NAMES]:
        with fields.gathering():
            views.append(require_name(word, VIEWS, "outputs.views", "view"))
    margin = interval = None
    better: Literal["lower", "higher"] | None = None
    with fields.gathering():
        if word := fields.text("better"):
            way = require_name(word, ("lower", "higher"), "outputs.better", "direction")
            better = "lower" if way == "lower" else "higher"
    with fields.gathering():
        if "margin" in fields.raw:
            read_margin(fields.raw["margin"], "outputs.margin")
            margin = fields.raw["margin"]
    with fields.gathering():
        if word := fields.text("interval"):
            interval = require_name(word, ("t",), "outputs.interval", "interval")
    if "instances" in chosen and chosen["instances"] == chosen.get("compare"):
        fields.report(
            "instances",
            "one factor can't be both the rivals and the instances",
            "Keep one of the two.",
        )
    return Outputs(
        x=chosen.get("x"),
        series=chosen.get("series"),
        compare=chosen.get("compare"),
        instances=chosen.get("instances"),
        views=tuple(views),
        formula=(fields.text("formula") or "").strip() or None,
        log_x=fields.flag("log_x"),
        log_y=fields.flag("log_y"),
        alpha=fields.number("alpha", 0, 0.5) or Outputs.alpha,
        margin=margin,
        better=better,
        interval=interval,
    )
