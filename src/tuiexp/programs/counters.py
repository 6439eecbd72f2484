"""The names of the event counters."""

from tuiexp.harness.counters import COUNTER_NAMES

__all__ = ["COUNTER_NAMES"]
