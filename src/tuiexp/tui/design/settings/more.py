"""The fields under More, by group."""

from tuiexp.tui.design.settings.setting import Setting, flag
from tuiexp.tui.design.value_syntax import LEVELS, TEXT

RANDOMNESS = (
    Setting(
        "seed", "Seed", "The same seed gives the same trials anywhere.", unset="new for each run"
    ),
    flag(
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
    flag(
        "stop.decided",
        "When decided",
        "Stop rivals once their comparison is decided. Trials is then a cap.",
        "no",
    ),
    flag(
        "stop.best",
        "Find the best",
        "Drop each rival once it is beaten, so that the trials go to the close ones. Trials is "
        "then a cap.",
        "no",
    ),
    Setting(
        "stop.crossover",
        "Find crossover",
        "Add levels where two rivals cross, until the place is known to within this share, such "
        "as 1%. Trials is then a cap.",
    ),
    Setting("stop.seconds", "Time budget", "Stop the whole run after this many seconds."),
    Setting(
        "timeout",
        "Timeout",
        "Seconds for one trial. A longer one is ended, and counts as a timeout.",
    ),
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
    flag(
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
    flag(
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
    flag(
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
