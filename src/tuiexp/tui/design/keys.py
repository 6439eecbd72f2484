"""The form's keys."""

from tuiexp.tui.actions import Action

ACTIONS = (
    Action("enter,space", "press", "Edit", "Edit a row, tick a box or open a section"),
    Action("r", "run", "Run", "Run the design, saved or not"),
    Action("Y", "try", "Try", "Run one checked trial of each rival, and estimate the time"),
    Action("s,ctrl+s", "save", "Save", "Save the design; its comments are kept"),
    Action("f", "next_mode", "Vary", "Make a parameter a factor, noise or fixed"),
    Action("B", "tune", "Tune", "Search for a parameter's best value, or stop doing so"),
    Action("o", "open_source", "Code", "Open the function's file in $EDITOR"),
    Action("w", "write_starter", "Starter", "Write a Python file for your own algorithms"),
    Action("D,delete", "clear", "Clear", "Empty the row, so that its default holds"),
    Action("u,ctrl+z", "undo", "Undo", "Undo the last change"),
    Action("M", "name_levels", "Names", "Name a factor's levels, or stop naming them"),
    Action("slash", "find", "Find", "Go to any field by its name or its key in the file"),
    Action("E", "edit_file", "Editor", "Edit the design as TOML in $EDITOR"),
    Action("S", "save(True)", "Save as", "Save under another name", footer=False),
    Action("down,j", "move(1)", "Down", "Next row", footer=False),
    Action("up,k", "move(-1)", "Up", "Previous row", footer=False),
    Action("right", "sideways(1)", "Right", "Next box, or open a section", footer=False),
    Action("left", "sideways(-1)", "Left", "Previous box, or close a section", footer=False),
)
WHILE_TYPING = (
    [
        Action("enter", "submit", "Accept", ""),
        Action("tab", "accept(1, True)", "Next field", ""),
        Action("escape", "cancel", "Cancel", ""),
    ],
    [Action("F1", "help", "Help", "")],
)
MOVES = {
    "tab": "move(1)",
    "shift+tab": "move(-1)",
    "pagedown": "move(10)",
    "pageup": "move(-10)",
    "end": "move(10000)",
    "home": "move(-10000)",
}
"""Keys that need no explaining."""
