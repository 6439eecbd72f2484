"""What is known about an indicator: its unit, and how its values are to be read."""

import re
from dataclasses import dataclass
from typing import Literal

from tuiexp.text import quantity

Kind = Literal["count", "time", "rate", "ratio", "text"]
Direction = Literal["lower", "higher"]
TEXT_UNIT = "text"
"""The unit that declares an indicator's values to be words."""


@dataclass(frozen=True)
class Indicator:
    """A measured quantity, such as a count of comparisons or a time."""

    name: str
    unit: str = ""
    """ "s" and "B" are scaled for reading; any other unit is shown as it is."""
    help: str = ""
    kind: Kind = "count"
    """It chooses the mean over a suite. Times and rates make a design timed."""
    better: Direction | None = None
    """None where it is not known. Rivals are then only higher or lower, and none is the best."""
    sharper: str | None = None
    """An indicator of the same program with the same mean and less variance."""
    resolution: float = 0.0
    """The measured step of the clock behind it."""
    automatic: bool = False
    """Whether it is recorded although the design did not ask for it."""

    @property
    def timed(self) -> bool:
        return self.kind in ("time", "rate")

    @property
    def takes_penalty(self) -> bool:
        """Whether it is a time, which PAR can charge for unfinished trials."""
        return self.kind == "time" and self.better != "higher"

    def show(self, value: float | None, error: float | None = None) -> str:
        """A measured value or mean, with its unit and the digits that `error` supports."""
        if value is not None and 0 <= value < self.resolution:
            return "< resolution"
        return quantity(value, self.unit, error)


CPU_TIME = Indicator("cpu_time", "s", "processor time of one trial", "time", "lower")
WALL_TIME = Indicator("wall_time", "s", "elapsed time of one trial", "time", "lower")
MAX_RSS = Indicator("max_rss", "B", "peak resident memory of its processes", "count", "lower")
PEAK_MEMORY = Indicator("peak_memory", "B", "memory that the call itself needs", "count", "lower")
OUTPUT_BYTES = Indicator("output_bytes", "B", "what the command writes to standard output")
LOOPS = Indicator("loops", "", "calls that were timed together in one trial")
CALL_TIMES = (
    Indicator("first_call_time", "s", "elapsed time of a first call", "time", "lower"),
    Indicator("repeated_call_time", "s", "elapsed time of a repeated call", "time", "lower"),
)
COUNTERS = (
    Indicator("page_faults", "", "page faults, minor and major"),
    Indicator("instructions", "", "instructions executed in user space"),
    Indicator("cycles", "", "processor cycles in user space"),
    Indicator("cache_misses", "", "misses in the last level of cache"),
    Indicator("branch_misses", "", "mispredicted branches"),
)
VARYING = (MAX_RSS, PEAK_MEMORY, LOOPS, *COUNTERS)
"""What differs from one run to the next, as times do, although it is no time."""
MEASURED = (WALL_TIME, CPU_TIME, MAX_RSS, OUTPUT_BYTES)
"""What tuiexp itself can measure of a command."""
MEASURED_BY_NAME = {indicator.name: indicator for indicator in MEASURED}
EXIT_CODE = Indicator("exit_code", "", "the command's exit status")
DETAILS = (
    Indicator("user_time", "s", "processor time in user mode", "time", "lower"),
    Indicator("system_time", "s", "processor time in the kernel", "time", "lower"),
    EXIT_CODE,
)
"""What it also measures if the design asks for `details`."""
CLOCKED = (CPU_TIME.name, WALL_TIME.name)

_TIME_UNITS = ("s", "ms", "us", "ns", "min", "h")
_KIND_BY_NAME: tuple[tuple[Kind, str], ...] = (
    ("rate", r"per_sec(ond)?|per_s|[kmgt]?flops|[kmg]?teps|throughput|bandwidth"),
    ("time", r"time|runtime|seconds|secs?|elapsed|duration|latency|ms|us|ns"),
    ("ratio", r"ratio|speedup"),
)
_USUAL_WORDS: tuple[tuple[Direction, str], ...] = (
    ("higher", r"acc|accuracy|recall|f1|auc|auroc|ndcg|mrr|bleu|psnr|ssim|r2|speedup|reward"),
    ("higher", r"profit|success(es)?|solved|hits?|coverage"),
    ("lower", r"loss|errors?|mse|rmse|mae|perplexity|regret|cost|makespan|memory|rss|miss(es)?"),
    ("lower", r"comparisons|swaps|probes|collisions|allocations|instructions"),
)
_QUALIFIER = re.compile(r"rate|count|score|percent|pct|mean|avg|total|at|(top)?\d+|bytes|[kmg]i?b")
"""Words after the one that decides, as in error_rate, recall_at_10 and memory_mb."""
_REVERSING = {"neg", "negative", "minus", "inverse", "inv", "not", "free", "saved", "reduced"}


def infer_indicator(name: str, unit: str = "") -> Indicator:
    """An indicator that no program declares, read from its unit or, without one, its name."""
    if unit == TEXT_UNIT:
        return Indicator(name, kind="text")
    words = name.casefold()
    kind: Kind = "count"
    if unit:
        kind = "time" if unit in _TIME_UNITS else "rate" if unit.endswith("/s") else kind
    else:
        spelled = (k for k, word in _KIND_BY_NAME if re.search(rf"(^|[_ ])({word})($|[_ ])", words))
        kind = next(spelled, kind)
        unit = "s" if kind == "time" and re.search(r"(^|_)(seconds|secs?)$", words) else ""
    return Indicator(name, unit, kind=kind, better=_usual_direction(name, kind))


def _usual_direction(name: str, kind: Kind) -> Direction | None:
    """The last word of a name decides, so that test_accuracy and accuracy_loss are both right."""
    if kind in ("time", "rate"):
        return "lower" if kind == "time" else "higher"
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    telling = [word for word in words if not _QUALIFIER.fullmatch(word)]
    if not telling or _REVERSING & {*words}:
        return None
    return next((way for way, usual in _USUAL_WORDS if re.fullmatch(usual, telling[-1])), None)
