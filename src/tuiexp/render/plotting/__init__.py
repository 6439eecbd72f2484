"""Plots as lines of text. `plot` is the way in."""
