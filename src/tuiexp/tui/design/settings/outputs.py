"""The fields under Outputs."""

from collections.abc import Callable

from tuiexp.design.figures import EVERY_PLOT, FIGURE_KEYS, NAMED_PLOTS
from tuiexp.design.model import Design
from tuiexp.design.output_keys import VIEWS
from tuiexp.tui.design.settings.setting import Setting, flag
from tuiexp.tui.design.value_syntax import AMOUNT, COMMAND, LEVELS, TEXT


def _factor(key: str, label: str, help: str, in_use: Callable[[Design], str | None]) -> Setting:
    return Setting(key, label, help, TEXT, "none", "one", lambda d: d.factor_names, in_use)


OUTPUTS = (
    _factor(
        "outputs.compare",
        "Rivals",
        "The factor whose levels are compared with each other. Merged factors count as one.",
        lambda design: design.rivals,
    ),
    _factor(
        "outputs.instances",
        "Instances",
        "The factor whose levels are a sample of problems, such as input files. Verdicts "
        "generalise over them.",
        lambda design: design.roles.instances,
    ),
    _factor("outputs.x", "X axis", "The factor along the x axis.", lambda design: design.x),
    _factor(
        "outputs.series",
        "Series",
        "The factor that tells the curves apart.",
        lambda design: design.series,
    ),
    Setting(
        "attributes",
        "Attributes",
        "A factor, and a pattern or CSV file that describes its levels: "
        "file = inst/{family}/r{n}_*.cnf. Analyses can then go by family, or along n.",
        COMMAND,
        "add factor = pattern or CSV file",
        "table",
    ),
    Setting(
        "outputs.better",
        "Better",
        "Whether a lower or a higher value of the first indicator is better.",
        TEXT,
        "as the indicator says",
        "one",
        lambda _: ("lower", "higher"),
    ),
    Setting(
        "outputs.views",
        "Report",
        "The analyses that a report shows. With none ticked, it shows those that suit the design.",
        LEVELS,
        shape="some",
        options=lambda _: VIEWS,
    ),
    Setting(
        "outputs.formula",
        "Formula",
        "The growth view fits its coefficients to the first indicator: a * n * log2(n) + b * n",
        TEXT,
    ),
    flag("outputs.log_x", "Log x", "A logarithmic x axis.", "if the levels multiply"),
    flag("outputs.log_y", "Log y", "A logarithmic y axis.", "if the range is wide"),
    Setting(
        "figures",
        "Figures",
        f"How a plot looks: cactus.title = Solved instances, or {EVERY_PLOT}.size = 3.3x2.5. Set "
        f"{', '.join(FIGURE_KEYS)}. A plot is {EVERY_PLOT}, a view, {', '.join(NAMED_PLOTS)}.",
        TEXT,
        "add plot.option = value",
        "tables",
    ),
    Setting("outputs.alpha", "Significance", "The accepted risk of a false verdict.", unset="0.05"),
    Setting(
        "outputs.margin",
        "Margin",
        "A rival wins only by more than this: a number in the first indicator's unit, or a "
        "percentage such as 2%. 0 turns it off.",
        AMOUNT,
        "2% for times and rates; otherwise none",
    ),
    Setting(
        "outputs.interval",
        "Interval",
        "By default a mean's confidence interval allows for skewed trials. t is the textbook "
        "interval, which assumes that they are symmetric.",
        TEXT,
        "allows for skew",
        "one",
        lambda _: ("t",),
    ),
)
