"""The heading of a factor's column."""

from collections.abc import Container


def factor_heading(name: str, columns: Container[str]) -> str:
    """A factor's heading in a table that has a column of the same name, such as `a` or `p`."""
    return f"factor_{name}" if name in columns else name
