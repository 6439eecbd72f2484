"""Tuning as the design states it: what is searched, and how the budget is spent."""
