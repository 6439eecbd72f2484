from collections import defaultdict

from tuiexp.tui.actions import EVERYWHERE
from tuiexp.tui.analysis import keys as analysis
from tuiexp.tui.design import keys as design
from tuiexp.tui.run import keys as run
from tuiexp.tui.start import keys as start

MEANINGS = {
    "a": ("the x axis", {"Axis", "Along"}),
    "b": ("split by a factor", {"Series", "By"}),
    "D": ("delete", {"Delete", "Clear"}),
    "delete": ("delete", {"Delete", "Clear"}),
    "e": ("show more", {"Examples", "Expand"}),
    "f": ("what is a factor", {"Vary", "Factor"}),
    "M": ("give a name", {"Rename", "Names"}),
    "n": ("a new design", {"New design", "Next design"}),
    "o": ("open a file", {"Open path", "Code"}),
    "r": ("run, or run again", {"Run", "Resume", "Run again", "Reload"}),
    "u": ("take changes back", {"Undo", "Reset"}),
    "w": ("write a file", {"Starter", "Export"}),
    "X": ("repeat stored trials", {"Reproduce", "Replay"}),
    "slash": ("search", {"Find", "Where"}),
    "space": ("switch on or off", {"Mark", "Edit", "Pause", "Go on"}),
}
"""The keys whose one meaning has different labels in different places."""
NAVIGATION = {"enter", "tab", "shift+tab", "left", "right"}


def test_a_key_has_one_meaning_on_all_screens():
    labels = defaultdict(set)
    for actions in (EVERYWHERE, start.ACTIONS, design.ACTIONS, run.ACTIONS, analysis.ACTIONS):
        for action in actions:
            for key in {*action.keys.split(",")} - NAVIGATION:
                labels[key].add(action.label)
    differing = {key: found for key, found in labels.items() if len(found) > 1}
    assert differing == {key: allowed for key, (_, allowed) in MEANINGS.items()}
