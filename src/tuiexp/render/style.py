"""The characters and colours that plots and tables are drawn with. It loads no numpy."""

from dataclasses import dataclass, replace

from tuiexp.analysis.answer import GREY


@dataclass(frozen=True)
class Glyphs:
    """The characters of one plot style."""

    markers: str
    stroke: str
    """plotext's marker for lines."""
    across: str
    upright: str
    y_tick: str
    x_tick: str
    corner: str
    rules: str
    """Reference lines: across, then upright."""
    upright_ends: str
    across_ends: str
    """An interval's low and high end."""
    fills: str
    """For the bars of successive series."""
    rising: str
    widening: str
    """The last cell of a bar, from empty to nearly full."""
    box: str
    band: str
    shades: str
    ellipsis: str


_BRAILLE = Glyphs(
    markers="●▲■◆○△□◇▼×▽+",
    stroke="braille",
    across="─",
    upright="│",
    y_tick="┤",
    x_tick="┬",
    corner="└",
    rules="┄┊",
    upright_ends="╵╷",
    across_ends="├┤",
    fills="█▒▓░",
    rising=" ▁▂▃▄▅▆▇",
    widening=" ▏▎▍▌▋▊▉",
    box="▒",
    band="░",
    shades=" ░▒▓█",
    ellipsis="…",
)
_GLYPHS = {
    "braille": _BRAILLE,
    # For fonts without braille, which tend to lack the finer box characters too.
    "block": replace(
        _BRAILLE, stroke="hd", rules="··", upright_ends="││", rising=" ▄", widening=" ▌"
    ),
    "ascii": Glyphs(
        markers="ox*#@%&$vsz^",
        stroke=".",
        across="-",
        upright="|",
        y_tick="+",
        x_tick="+",
        corner="+",
        rules="-:",
        upright_ends="||",
        across_ends="[]",
        fills="#=%:",
        rising=" _",
        widening=" ",
        box="=",
        band=":",
        shades=" .:+#",
        ellipsis="~",
    ),
}


@dataclass(frozen=True)
class DrawingStyle:
    """How to draw in text: the set of characters, and the colours."""

    style: str = "braille"
    colour: bool = True
    palette: tuple[str, ...] = ("cyan", "yellow", "magenta", "green", "red", "blue")
    """Rich styles for successive series. By default they are the terminal's own colours."""
    faint: str = "dim"
    """For frames and reference lines."""
    muted: str = ""
    """For tick labels and remarks."""

    @property
    def glyphs(self) -> Glyphs:
        return _GLYPHS[self.style]

    def colour_of(self, series: int) -> str:
        if series == GREY:
            return self.faint
        return self.palette[series % len(self.palette)] if self.colour else ""

    def marker(self, series: int) -> str:
        return self.glyphs.markers[series % len(self.glyphs.markers)]
