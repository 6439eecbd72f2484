"""The compare view: differences, ratios and verdicts between rivals."""

from tuiexp.analysis.declaration import BASELINE, BETTER, MARGIN, OF_RIVALS, SCORE, View, ViewOption

_TEST = ViewOption(
    "test",
    "choice",
    "Paired t or Welch (the default), permutation, Wilcoxon or Mann-Whitney, Kolmogorov-Smirnov.",
    "t",
    ("t", "permutation", "rank", "ks"),
)
VIEW = View(
    "compare",
    "Which rival is ahead, and by how much.",
    (*OF_RIVALS, BASELINE, _TEST, SCORE, MARGIN, BETTER),
    needs="a factor with two levels or more",
    applies=lambda design: bool(design.varied),
    after_steering=True,
    plot_names=("map",),
    finds_regressions=True,
)
