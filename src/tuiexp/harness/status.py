"""The codes that say how a trial ended."""

OK = 0
FAILED = 1
TIMEOUT = 2
MEMOUT = 3
WRONG = 4
