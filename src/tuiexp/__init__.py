"""A terminal workbench for experiments on algorithms."""

__version__ = "0.1.0"
