"""Keeping the trials of functions and built-ins apart. docs/timing.md describes the method."""
