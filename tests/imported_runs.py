"""Importing files in one call."""

from tuiexp.importers.import_files import read_files, save_import
from tuiexp.importers.options import ImportOptions


def import_file(path, out, indicators=(), **options):
    """`path` may be a list of several."""
    paths = path if isinstance(path, list) else [path]
    return save_import(read_files(paths, ImportOptions(indicators, **options)), out)
