"""Looking at everything in a folder."""

from pathlib import Path


def all_files(folder="."):
    """The content of each file below a folder, by its path."""
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
