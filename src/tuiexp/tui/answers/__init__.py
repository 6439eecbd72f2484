"""The Analysis screen."""
