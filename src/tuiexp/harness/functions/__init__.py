"""Importing the user's functions, and calling them from Python."""
