"""The hypotheses view: whether the trials support what the design expected."""

from tuiexp.analysis.declaration import ALPHA, View, ViewOption

_EXPECT = ViewOption(
    "expect", "text", "Test one more hypothesis, as stated after the run: a < 0.95 * b where n > 9."
)
VIEW = View(
    "hypotheses",
    "Whether each hypothesis is supported, refuted or undecided.",
    (_EXPECT, ALPHA),
    needs="a hypothesis",
    applies=lambda design: bool(design.hypotheses),
    after_steering=True,
)
