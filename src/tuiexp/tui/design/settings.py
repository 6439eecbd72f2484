"""The form's optional fields, by section: where each is kept, how it is typed, and its help."""

from collections.abc import Callable

from tuiexp.design.model import Design
from tuiexp.design.reading import VIEWS
from tuiexp.tui.design.setting import Setting
from tuiexp.tui.design.value_syntax import AMOUNT, COMMAND, LEVELS, POINT, TEXT


def _flag(key: str, label: str, help: str, unset: str) -> Setting:
    return Setting(key, label, help, TEXT, unset, "one", lambda _: (True, False))


def _factor(key: str, label: str, help: str, in_use: Callable[[Design], str | None]) -> Setting:
    return Setting(key, label, help, TEXT, "none", "one", lambda d: d.factor_names, in_use)


COMMAND_OPTIONS = (
    Setting("setup", "Set up", "A command run once before the trials, such as make.", COMMAND),
    Setting("prepare", "Prepare", "An untimed command run before each trial.", COMMAND),
    Setting("cleanup", "Clean up", "An untimed command run after each trial.", COMMAND),
    Setting("stdin", "Input file", "A file for the command's standard input, or a {name}.", TEXT),
    Setting(
        "exit_codes", "Exit codes", "The codes that mean success, such as 0, 10, 20.", LEVELS, "0"
    ),
    Setting(
        "environment",
        "Variables",
        "An environment variable. A placeholder makes it a parameter: OMP_NUM_THREADS = {threads}",
        TEXT,
        "add NAME = value",
        "table",
    ),
    Setting(
        "patterns",
        "Patterns",
        "An indicator, and a regular expression whose group finds it in the command's output: "
        r"conflicts = conflicts: (\d+)",
        TEXT,
        "add indicator = pattern",
        "table",
    ),
)
POINTS = (
    Setting(
        "points.exclude",
        "Exclude",
        'Points where this holds are left out: algorithm == "bubble" and n > 10000',
        TEXT,
        "add a condition",
        "list",
    ),
    Setting(
        "points.merge",
        "Merge",
        "Factors whose levels move together, first with first: n, m. They need equally many.",
        LEVELS,
        "add a group of factors",
        "list",
    ),
    Setting(
        "points.fraction",
        "Fraction",
        "How many times to halve a design of two-level factors: 1 runs half of the points, 2 a "
        "quarter. Effects that are aliased can't be told apart.",
    ),
    Setting(
        "points.latin",
        "Hypercube",
        "The number of points of a Latin hypercube, spread evenly over each factor's levels. "
        "A range such as 0.0..1.0 then needs no step.",
    ),
    Setting(
        "points.list",
        "Listed points",
        "Run these points alone. Each gives a level of every factor: n = 10, m = 500",
        POINT,
        "add a point",
        "list",
    ),
)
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
    _flag("outputs.log_x", "Log x", "A logarithmic x axis.", "if the levels multiply"),
    _flag("outputs.log_y", "Log y", "A logarithmic y axis.", "if the range is wide"),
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
RANDOMNESS = (
    Setting(
        "seed", "Seed", "The same seed gives the same trials anywhere.", unset="new for each run"
    ),
    _flag(
        "paired",
        "Paired",
        "Trial k gets the same random input at every point (common random numbers), which "
        "sharpens comparisons.",
        "yes",
    ),
)
STOPPING = (
    Setting(
        "stop.precision",
        "Precision",
        "Stop a point once its 95% interval is within this share of its mean, such as 1%. "
        "Trials is then a cap.",
    ),
    Setting(
        "stop.min_trials",
        "Minimum trials",
        "The trials that a point must have before Precision may stop it. With few trials, a rare "
        "large value may not have shown yet.",
        unset="300",
    ),
    _flag(
        "stop.decided",
        "When decided",
        "Stop rivals once their comparison is decided. Trials is then a cap.",
        "no",
    ),
    Setting("stop.seconds", "Time budget", "Stop the whole run after this many seconds."),
    Setting("timeout", "Timeout", "Seconds for one trial. A longer one is ended and censored."),
)
VARIANCE = (
    Setting(
        "variance.controls",
        "Controls",
        "Control variates: an indicator or noise parameter, and its known mean: x = 0.5",
        unset="add name = known mean",
        shape="table",
    ),
    Setting(
        "variance.antithetic",
        "Antithetic",
        "Noise parameters drawn in mirrored pairs of trials.",
        LEVELS,
        "needs a noise parameter",
        "some",
        lambda design: tuple(design.noise),
    ),
    Setting(
        "variance.stratify",
        "Stratify",
        "A noise parameter, and a number of equally likely strata to draw from in turn: x = 10",
        unset="add noise = strata",
        shape="table",
    ),
    Setting(
        "variance.post_stratify",
        "Post-stratify",
        "A noise parameter, and a number of strata to weight the trials by afterwards: x = 5",
        unset="add noise = strata",
        shape="table",
    ),
    Setting(
        "variance.importance",
        "Importance",
        "A noise parameter, and a proposal to draw it from instead: x = normal(4, 1). "
        "Trials are weighted to make up for it.",
        TEXT,
        "add noise = proposal",
        "table",
    ),
)
MEASURING = (
    _flag(
        "timed", "Timed", "Timed trials run one at a time, in shuffled order.", "automatic"
    )._replace(in_use=lambda design: design.timed),
    Setting(
        "warmup", "Warm-up", "Unrecorded trials of each point before its first.", unset="1 if timed"
    ),
    Setting(
        "loops",
        "Calls per trial",
        "How many calls of a function are timed together. The time of one call is recorded.",
        unset="enough for the clock",
    ),
    _flag(
        "keep_state",
        "Keep state",
        "Trials of a function share one process, so its globals and caches carry over.",
        "no: each trial starts afresh",
    ),
    Setting("pin", "Pin to CPU", "The number of the CPU that timed trials stay on."),
    Setting(
        "agree",
        "Agree on",
        "An output that rivals must agree on in each round, so that a fast wrong answer fails.",
        TEXT,
    ),
    Setting(
        "units",
        "Units",
        "The unit of an indicator of your own: size = B. s and B are scaled for reading.",
        TEXT,
        "add indicator = unit",
        "table",
    ),
)
FILE = (
    Setting(
        "directory",
        "Folder",
        "Where relative paths start, and where the program runs.",
        TEXT,
        "the design file's",
    ),
    Setting("imported", "Imported", "The file that an imported run came from.", TEXT),
    Setting(
        "format", "Format", "The version of the design format. A run's copy has it.", unset="2"
    ),
)
WHERE_TO_RUN = (
    Setting(
        "run.jobs",
        "Jobs",
        "Worker processes on this machine. Timed trials that run side by side slow each other. "
        "It is not saved in the design.",
        unset="every core, or 1 if timed",
    ),
    Setting(
        "run.scheduler",
        "Cluster",
        "The address of a Dask scheduler that you trust: tcp://host:8786. It is not saved in the "
        "design.",
        TEXT,
        "none: this machine",
    ),
    _flag(
        "run.wait",
        "Take turns",
        "A timed run waits for your other timed runs on this machine. It is not saved in the "
        "design.",
        "yes",
    ),
)
MORE = {
    "Randomness": RANDOMNESS,
    "Stopping early": STOPPING,
    "Where to run": WHERE_TO_RUN,
    "Measuring": MEASURING,
    "Variance": VARIANCE,
    "File": FILE,
}
