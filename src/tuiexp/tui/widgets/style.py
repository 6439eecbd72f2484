"""The theme's colours, for what `render` draws."""

from textual.widget import Widget

from tuiexp.render.style import DrawingStyle
from tuiexp.tui.navigator import navigator_of

# All among the 256 colours. The first two stay apart for colour-blind readers.
_PALETTE = ("#5fafff", "#ffaf5f", "#87d787", "#d787d7", "#5fd7d7", "#ff8787", "#d7d787", "#afafff")


def drawing_style_of(widget: Widget) -> DrawingStyle:
    app, style = widget.app, navigator_of(widget).plot_style
    if app.current_theme.ansi:
        return DrawingStyle(style, colour=not app.no_color)
    colours = app.current_theme.variables
    return DrawingStyle(style, True, _PALETTE, faint=colours["frame"], muted=colours["muted"])
