"""Importing a file in one call."""

from tuiexp.importers.import_files import read_file, save_import
from tuiexp.importers.result_file import ImportOptions


def import_file(path, out, indicators=(), **options):
    return save_import(read_file(path, ImportOptions(indicators, **options)), out)
