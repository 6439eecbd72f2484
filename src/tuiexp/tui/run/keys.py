"""The live screen's keys and help."""

from tuiexp.tui.actions import Action
from tuiexp.tui.widgets.plot_screen import COLUMNS, EXPAND, EXPORT, LOG_X, LOG_Y, ZOOM_OUT

GUIDE = (
    "Up and down select a row of the table, and the plot follows: it marks that point, zooms "
    "around it, and holds further factors at its levels. Intervals are for one point each, and "
    "overlap is no test: read the verdict, which stays valid however often you look."
)
ACTIONS = (
    Action("space", "pause", "Pause", "Pause after the trials under way"),
    Action("space", "go_on", "Go on", "Let a paused run go on"),
    Action("x", "stop", "Stop", "Stop the run; it can be resumed"),
    Action("r", "resume", "Resume", "Resume a run that has not finished"),
    Action("r", "run_again", "Run again", "Run the design afresh, with its code as it is now"),
    Action("exclamation_mark", "failures", "Failures", "Show why trials failed"),
    Action("X", "replay", "Replay", "Run a failed trial again, and show all that it prints"),
    Action("U", "output", "Output", "Show what the selected point's trials printed"),
    Action("enter", "analyse", "Analyse", "Open the analyses of this run"),
    Action("o", "open_source", "Code", "Open the function's file in $EDITOR, where it failed"),
    Action("n", "next_design", "Next design", "Choose what to run next, and open it in the form"),
    Action("p,right,tab", "next_kind(1)", "Plot", "Show the next kind of plot; also right or tab"),
    Action("P,left,shift+tab", "next_kind(-1)", "Previous plot", "Show the previous one", False),
    Action("d", "differences", "Differences", "Switch between means and differences", False),
    Action("i", "indicator", "Indicator", "Show the next indicator"),
    Action("h", "hold(1)", "Hold", "Hold the factors that are not plotted at their next levels"),
    Action("H", "hold(-1)", "Hold previous", "Hold them at their previous levels", footer=False),
    Action("z,plus,equals_sign", "zoom(1)", "Zoom", "Zoom in around the selected row"),
    ZOOM_OUT,
    Action("W", "profile", "Profile", "Show where the rivals' time differs, by function"),
    Action("m", "more_trials", "More trials", "Add trials to every point"),
    Action("t", "text", "Text", "Show the whole verdict, with its cautions and method", False),
    Action("a", "along", "Axis", "Put the next factor or attribute along the x axis"),
    Action("b", "by", "Series", "Make the next factor the series, and give the verdict on it"),
    LOG_Y,
    LOG_X,
    EXPAND,
    COLUMNS,
    EXPORT,
    Action("C", "cluster", "Cluster", "Resume, or add trials, on a Dask cluster", footer=False),
)
