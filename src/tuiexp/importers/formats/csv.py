"""CSV files, as programs and spreadsheets write them."""

from tuiexp.importers.measurements import Measurements
from tuiexp.importers.result_file import ImportOptions, ResultFile
from tuiexp.importers.tables.table_trials import BOOKKEEPING, read_table
from tuiexp.store.spreadsheet_csv.csv_table import parse_table


def recognises(file: ResultFile) -> bool:
    return not file.is_json


def read(file: ResultFile, options: ImportOptions) -> Measurements:
    expected = [*BOOKKEEPING, *options.indicators, *options.rivals]
    return read_table(parse_table(file.text, str(file.path), expected), options)
