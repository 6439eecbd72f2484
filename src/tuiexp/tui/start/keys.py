"""The start screen's keys and help."""

from tuiexp.tui.actions import Action

GUIDE = (
    "Runs are the folders under results/, newest first. Designs are the TOML files in this folder "
    "and one folder down. A run goes on when you quit or disconnect."
)
WAYS_TO_BEGIN = (
    Action("c", "race('command')", "Race commands", "Time one or more commands", footer=False),
    Action("F", "race('function')", "Race functions", "Time Python functions", footer=False),
    Action("n", "new", "New design", "Start from an empty form", footer=False),
    Action("e", "examples", "Examples", "Show or hide the examples and templates", footer=False),
    Action("I", "import", "Import", "Import a CSV of trials, or another tool's JSON", False),
)
ACTIONS = (
    Action("enter", "open", "Open", "Open the design or run"),
    Action("u", "undelete", "Undo", "Bring back the runs that were deleted last"),
    Action("r", "run", "Run", "Run the design, or the marked ones one after another"),
    Action("A", "analyse", "Analyse", "Analyse the run, or the marked ones together"),
    Action("slash", "find", "Find", "Find a run or design by name, answer, command or level"),
    Action("d", "differences", "Differences", "Show what differs between two marked runs"),
    Action("X", "reproduce", "Reproduce", "Run its stored code again, and compare", False),
    Action("N", "note", "Note", "Write a note on the run"),
    Action("M,f2", "rename", "Rename", "Rename the run"),
    Action("D,delete", "delete", "Delete", "Delete the run, or the marked ones"),
    Action("space", "mark", "Mark", "Mark a design for a batch, or a run for comparing"),
    Action("o", "open_path", "Open path", "Open a design file or run folder elsewhere"),
    Action("C", "choose_cluster", "Cluster", "Send runs to a Dask cluster, or keep them here"),
    *WAYS_TO_BEGIN,
    Action("w", "starter", "Starter", "Write a Python file for your algorithms", footer=False),
    Action("tab,right,left", "app.focus_next", "Other list", "Go to the other list", False),
)
