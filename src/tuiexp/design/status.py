"""How a trial ended: its code in arrays, and its word in trials.csv."""

OK, FAILED, TIMEOUT = range(3)
STATUS_WORDS = ("ok", "failed", "timeout")
