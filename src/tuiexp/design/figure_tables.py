"""Reading a design's [figures] tables."""

import re
from collections.abc import Mapping

from tuiexp.design.figures import (
    EVERY_PLOT,
    FIGURE_KEYS,
    LOG_AXES,
    NAMED_PLOTS,
    FigureOptions,
    size_in_inches,
)
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import input_error, require_name


def read_figures(top: TomlFields, views: tuple[str, ...]) -> Mapping[str, FigureOptions]:
    """The tables under [figures], by the plots that they are for."""
    table, figures = top.table("figures"), {}
    for word in table.raw:
        with top.gathering():
            if word in FIGURE_KEYS:
                remedy = f"Put it under [figures.{EVERY_PLOT}], or one such as [figures.cactus]."
                raise input_error(
                    table.where(word), "this option doesn't say which plot it is for", remedy
                )
            stem, number = re.findall(r"(?s)^(.*?)(-[1-9]\d*|)$", word)[0]
            known = views if number else (EVERY_PLOT, *NAMED_PLOTS, *views)
            name = require_name(stem, known, table.where(word), "plot") + number
            own = table.table(word, FIGURE_KEYS)
            given = {key: own.text(key) for key in own.raw}
            if (size := given.get("size")) is not None:
                size_in_inches(size, own.where("size"))
            if (log := given.get("log")) is not None:
                given["log"] = require_name(log, LOG_AXES, own.where("log"), "choice")
            figures[name] = FigureOptions(**given)
    return figures
