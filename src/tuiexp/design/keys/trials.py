"""The keys that say how many trials run, with which random numbers, and how they are timed."""

from collections.abc import Iterator
from dataclasses import replace

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import FUNCTIONS
from tuiexp.design.keys.types import Entry, choices, flag, one_of, table_of, text, whole
from tuiexp.design.model import Design
from tuiexp.errors import Problem, match_name

MAX_TRIALS = 10**12
MAX_LOOPS = 10**9
_UNITS = table_of(text())


def block_problems(design: Design) -> Iterator[Problem]:
    """Antithetic pairs and strata need a number of trials that suits them."""
    block = design.variance.block
    if block > 1 and (design.trials % block or design.trials < 2 * block):
        fitting = max(-(-design.trials // block), 2) * block
        what = f"antithetic pairs and strata need two or more whole blocks of {block} trials"
        yield Problem("trials", what, f"Use {fitting}.")


def _read_units(entry: Entry) -> dict[str, str]:
    units, indicators = _UNITS.read(entry) or {}, entry.design.indicators
    return {match_name(name, indicators) or name: unit for name, unit in units.items()}


TRIALS = Key(
    "trials",
    whole(1, MAX_TRIALS),
    "Trials",
    "The trials at each design point, or with a stopping rule the most that one may get. Start "
    "with a small pilot: a run can be extended, and its analysis says how many are needed.",
    group="How many trials",
    changes_trials=False,
    recorded=True,
)
RANDOMNESS = grouped(
    "Randomness",
    Key(
        "seed",
        whole(0),
        "Seed",
        "The same seed gives the same trials anywhere. A run's copy of the design keeps it.",
        unset="new for each run",
    ),
    Key(
        "paired",
        flag(),
        "Paired",
        "Trial k gets the same random input at every point (common random numbers), which "
        "sharpens comparisons.",
        recorded=True,
    ),
)
MEASURING = grouped(
    "Measuring",
    Key(
        "timed",
        flag(),
        "Timed",
        "Timed trials run one at a time, in shuffled order.",
        unset="if a time is measured",
        manual="timing.md",
        in_use=lambda design: design.timing.timed,
    ),
    Key(
        "warmup",
        whole(0, 10_000),
        "Warm-up",
        "Unrecorded trials of each point before its first. With 0, a trial's process makes no "
        "warm-up call either.",
        unset="1 if timed",
    ),
    Key(
        "loops",
        whole(1, MAX_LOOPS),
        "Calls per trial",
        "How many calls of a function are timed together. The time of one call is recorded.",
        unset="enough for the clock",
        manual="timing.md#short-calls",
    ),
    Key(
        "calls",
        one_of(choices("kind of call", "first", "repeated")),
        "Timed calls",
        "Whether a function's time is that of its first call after import, or of a repeated call "
        "as with `timeit`. Both are recorded.",
        unset="repeated, unless a rival keeps state",
        manual="timing.md#first-and-repeated-calls",
        applies=FUNCTIONS,
    ),
    Key(
        "keep_state",
        flag(),
        "Keep state",
        "Trials of a function share one process, so its globals and caches carry over. Otherwise "
        "each trial starts afresh.",
        manual="timing.md#every-trial-starts-afresh",
    ),
    Key("pin", whole(0), "Pin to CPU", "The number of the CPU that trials stay on."),
    Key(
        "units",
        replace(_UNITS, read=_read_units),
        "Units",
        "The units of your own indicators. `s` and `B` are scaled for reading, and `text` says "
        "that the values are words.",
        unset="add indicator = unit",
        example={"size": "B"},
        changes_trials=False,
    ),
)
