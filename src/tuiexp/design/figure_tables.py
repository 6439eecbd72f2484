"""Reading a design's [figures] tables."""

from collections.abc import Mapping

from tuiexp.design.figures import EVERY_PLOT, FIGURE_KEYS, LOG_AXES, FigureOptions, size_in_inches
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import input_error, require_name


def read_figures(top: TomlFields) -> Mapping[str, FigureOptions]:
    """The tables under [figures], by the plots that they are for."""
    table, figures = top.table("figures"), {}
    for word in table.raw:
        with top.gathering():
            if word in FIGURE_KEYS:
                remedy = f"Put it under [figures.{EVERY_PLOT}], or one such as [figures.cactus]."
                raise input_error(
                    table.where(word), "this option doesn't say which plot it is for", remedy
                )
            own = table.table(word, FIGURE_KEYS)
            given = {key: own.text(key) for key in own.raw}
            if (size := given.get("size")) is not None:
                size_in_inches(size, own.where("size"))
            if (log := given.get("log")) is not None:
                given["log"] = require_name(log, LOG_AXES, own.where("log"), "choice")
            figures[word.strip().casefold()] = FigureOptions(**given)
    return figures
