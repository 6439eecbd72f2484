"""The fields under More, by group."""

from tuiexp.design.writing import Document
from tuiexp.tui.design.document_paths import get, listed, put
from tuiexp.tui.design.settings.setting import Setting, flag, has
from tuiexp.tui.design.settings.stopping import STOPPING
from tuiexp.tui.design.value_syntax import LEVELS, TEXT, ValueSyntax


def _show_revisions(raw: object) -> str:
    """A run's design has a table for each revision, of which the name is enough here."""
    items = raw if isinstance(raw, list) else [raw]
    return ", ".join(
        TEXT.text(one.get("name", one) if isinstance(one, dict) else one) for one in items
    )


def _measure_traced_value(before: Document, document: Document) -> None:
    """Make the trace's last value the first indicator, so that verdicts are about it."""
    traced, indicators = get(document, "trace", "y"), listed(document, "indicators")
    if traced and traced not in indicators:
        former = get(before, "trace", "y")
        put(document, ("indicators",), [traced, *(name for name in indicators if name != former)])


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
LIMITS = (
    Setting(
        "timeout",
        "Timeout",
        "Seconds for one trial. A longer one is ended, and counts as a timeout.",
    ),
    Setting(
        "cpu_limit",
        "CPU limit",
        "Seconds of CPU time for one trial, with all its processes. Unlike Timeout, this does not "
        "depend on how busy the machine is.",
    ),
    Setting(
        "memory_limit",
        "Memory limit",
        "The memory for one trial, with all its processes, such as 2 GB. A trial that needs more "
        "is ended, and counts as a memout.",
        TEXT,
    ),
)
CHECKING = (
    Setting(
        "agree",
        "Agree on",
        "An output that rivals must agree on in each round, so that a fast wrong answer fails. "
        "For functions, write result to check what they return, or the input that they change.",
        TEXT,
    ),
    Setting(
        "expected",
        "Expected",
        "An indicator, and the attribute that holds its right value: answer = known. Any other "
        "answer counts as wrong. Attributes are set under Outputs.",
        TEXT,
        "add indicator = attribute",
        "table",
    ),
    Setting(
        "optional",
        "Optional",
        "The indicators that a trial may leave out without failing.",
        LEVELS,
        shape="some",
        options=lambda design: [name for name in design.indicators if name not in design.automatic],
    ),
)
REVISIONS = Setting(
    "revisions",
    "Revisions",
    "Git revisions to compare: main, . or a range such as v1.0..HEAD. A dot is the working "
    "tree. Set up, under Options, builds each, and Goal can bisect a range.",
    ValueSyntax(_show_revisions, str),
)
CODE_VERSIONS = (
    REVISIONS,
    Setting(
        "versions",
        "Tool versions",
        "A command that prints the version of a tool, such as cc --version. Its first line is "
        "recorded with the run.",
        TEXT,
        "add a command",
        "list",
    ),
)
TRACE = (
    Setting(
        "trace.y",
        "Traced value",
        "A value that a trial reports again and again as it improves, such as cost. A function "
        "yields it, and a command prints cost=12. The Run screen then plots it.",
        TEXT,
        after=_measure_traced_value,
    ),
    Setting(
        "trace.x",
        "Traced against",
        "What the trial reports with each traced value, such as steps.",
        TEXT,
        "the elapsed time",
        applies=has("trace.y"),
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
    )._replace(in_use=lambda design: design.timing.timed),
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
    "Limits": LIMITS,
    "Checking": CHECKING,
    "Code versions": CODE_VERSIONS,
    "Trace": TRACE,
    "Where to run": WHERE_TO_RUN,
    "Measuring": MEASURING,
    "Variance": VARIANCE,
    "File": FILE,
}
