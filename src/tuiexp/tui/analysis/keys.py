"""The Analysis screen's keys and help."""

from tuiexp.tui.actions import Action
from tuiexp.tui.widgets.plot_screen import COLUMNS, EXPAND, EXPORT, LOG_X, LOG_Y, ZOOM_OUT

GUIDE = (
    "Each view answers one kind of question with a sentence, plots and tables. Its options start "
    "from what the design suggests, and O changes them."
)
OPTION_KEYS = {"indicator": "i", "factor": "f", "along": "a", "by": "b", "where": "/"}
"""The options that have a key of their own."""
ACTIONS = (
    Action("enter", "open_design", "Open design", "In the plan view, open the next design"),
    Action("v", "views", "View", "Choose a view from the list"),
    Action("right,tab", "next_view(1)", "Next view", "Show the next view", footer=False),
    Action("left,shift+tab", "next_view(-1)", "Previous view", "Show the previous view", False),
    Action("O", "options", "Options", "Change an option of this view"),
    Action("r", "reload", "Reload", "Read the trials that have come in since"),
    Action("p", "next_plot(1)", "Plot", "Show the next plot"),
    Action("P", "next_plot(-1)", "Previous plot", "Show the previous plot", footer=False),
    Action("T", "next_table", "Table", "Show the next table"),
    Action("R", "report", "Report", "Write a report, with this view in it"),
    Action("K", "pin", "Pin", "Keep this view for the report, with a note"),
    Action("n", "next_design", "Next design", "Choose what to run next, and open it in the form"),
    Action("t", "notes", "Text", "Show the whole answer, with its method and notes"),
    Action("enter", "narrow", "Only this row", "Use only this row's levels, or undo that"),
    EXPORT,
    Action("i", "option('indicator')", "Indicator", "Choose the indicator, or an expression"),
    Action("f", "option('factor')", "Factor", "Choose the factor to compare or pool", False),
    Action("a", "option('along')", "Along", "Choose the factor along the x axis", footer=False),
    Action("b", "option('by')", "By", "Answer for each value of an attribute or factor", False),
    Action("slash", "option('where')", "Where", "Use only some of the points", footer=False),
    Action("u", "unset", "Reset", "Put every option back to its default", footer=False),
    Action("z,plus,equals_sign", "zoom(1)", "Zoom", "Zoom in"),
    ZOOM_OUT,
    Action("<,comma", "pan(-1)", "Pan left", "Move a zoomed plot to the left", footer=False),
    Action(">,full_stop", "pan(1)", "Pan right", "Move a zoomed plot to the right", footer=False),
    LOG_Y,
    LOG_X,
    EXPAND,
    COLUMNS,
    Action("y", "copy", "Copy", "Copy the sentence, where the terminal allows it", footer=False),
)
