"""CSV files, as programs and spreadsheets write them."""

from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.store.spreadsheet_csv.csv_table import parse_table


def recognises(file: ResultFile) -> bool:
    return not file.is_json


def read(file: ResultFile, options: ImportOptions) -> ResultTable:
    expected = ["trial", "status", "run_order", "host", *options.indicators, *options.rivals]
    return ResultTable(parse_table(file.text, str(file.path), expected))
