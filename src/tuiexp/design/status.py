"""How a trial ended: its code in arrays, and its word in trials.csv."""

OK = 0
FAILED = 1
TIMEOUT = 2
STATUS_WORDS = ("ok", "failed", "timeout")
"""By code."""
