"""Moved to `tuiexp.design.document`."""

from tuiexp.design.document import get, listed, put, table

__all__ = ["get", "listed", "put", "table"]
