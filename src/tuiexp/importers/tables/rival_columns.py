"""Finding the rivals in a table with a row for each instance and columns for each rival."""

import re
from collections.abc import Sequence

from tuiexp.design.status import OK, TIMEOUT
from tuiexp.errors import input_error, require_name
from tuiexp.importers.headings import names_quantity, names_rivals, sounds_measured
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.tables.column_contents import instance_column
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.statuses import status_columns, without_status_words
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.number_formats import NumberCells

Groups = dict[str, dict[str, str]]
"""For each rival, the heading of each of its results."""
_GAP = re.compile(r"[ _.:/-]+|(?<=[a-z]{2})(?=[A-Z])")
_UNIT_AT_END = re.compile(r"([ _](run)?time)?([ _]([mun]?s|sec(ond)?s)| ?[(\[][^()\[\]]*[)\]])?$")


def rival_columns(found: ResultTable, options: ImportOptions, *, alone: bool) -> Groups:
    """The columns that hold each rival's results; none if each row is one trial."""
    table, free = found.table, found.undecided
    if options.rivals:
        return _chosen_groups(table, free, options)
    if table.find("status") or found.with_role("rival") or any(map(names_rivals, table.cells)):
        return {}
    named = [heading for word in options.indicators if (heading := table.find(word))]
    groups = _shared_names(free)
    if groups and (not named or any(map(_has_status, groups.values()))):
        return groups
    results = _single_columns(found, named, options, alone=alone)
    return _one_result_each(table, results, options) if results else {}


def _has_status(columns: dict[str, str]) -> bool:
    return any("status" in result.casefold() for result in columns)


def _shared_names(headings: Sequence[str], rivals: Sequence[str] = ()) -> Groups:
    """Headings such as ant_time, ant_status, bee_time and bee_status, or time_ant and so on."""
    best: Groups = {}
    for rival_first in (True, False):
        by_result: dict[str, dict[str, str]] = {}
        for heading in headings:
            for gap in _GAP.finditer(heading, 1):
                parts = heading[: gap.start()], heading[gap.end() :]
                rival, result = parts if rival_first else parts[::-1]
                rival = rival if rival_first else rival.strip("()[]")
                if result and (rival in rivals if rivals else rival and not _names_measure(rival)):
                    by_result.setdefault(result, {})[rival] = heading
        for result, columns in by_result.items():
            if len(columns) < 2 or not (rivals or _names_measure(result)):
                continue
            groups = _grid(by_result, list(columns))
            shared = set.intersection(*map(set, groups.values()))
            several = rivals or len(shared) > 1 or any(map(_has_status, groups.values()))
            if several and sum(map(len, groups.values())) > sum(map(len, best.values())):
                best = groups
    return best


def _grid(by_result: dict[str, dict[str, str]], rivals: list[str]) -> Groups:
    """All the results of these rivals. A time comes first, as the main one."""
    # The longest name that fits owns a column, so cplex_tuned_time is no result of cplex.
    owner = {
        columns[rival]: rival
        for rival in sorted(rivals, key=len)
        for columns in by_result.values()
        if rival in columns
    }
    groups: Groups = {rival: {} for rival in rivals}
    for result in sorted(by_result, key=lambda result: not sounds_measured(result)):
        name = f"time_{result}" if re.fullmatch("[mun]?s", result) else result
        for rival, heading in by_result[result].items():
            if owner.get(heading) == rival:
                groups[rival][name] = heading
    return groups


def _names_measure(words: str) -> bool:
    return names_quantity(words) or sounds_measured(words)


def _chosen_groups(table: CsvTable, free: Sequence[str], options: ImportOptions) -> Groups:
    """The rivals that the user named, with all the columns that share their names."""
    named = list(dict.fromkeys(table.find(word) or word for word in options.rivals))
    for rivals in (named, _rival_names(named)[0]):
        groups = _shared_names(free, rivals)
        if len(groups) == len(named) and (rivals is named or max(map(len, groups.values())) > 1):
            return groups
    owners = {
        rival: own for rival, own in _shared_names(free).items() if {*named} & {*own.values()}
    }
    if len(owners) == len(named):
        return owners
    columns = [require_name(name, table.cells, option("rivals"), "column") for name in named]
    return _one_result_each(table, columns, options)


def _single_columns(
    found: ResultTable, named: Sequence[str], options: ImportOptions, *, alone: bool
) -> list[str]:
    """The columns that each hold all that is known of one rival. The user may have `named` some."""
    table = found.table
    given = found.with_role("instance")
    if not (
        instances := given[0] if given else instance_column(table, found.undecided, or_first=True)
    ):
        return []
    free = [name for name in found.undecided if name not in (instances, table.find("trial"))]
    marked = [name for name in named or free if _has_status_words(table, name, options)]
    results = _result_columns(table, named or free, marked, options, chosen=bool(named))
    others = [name for name in table.cells if name not in results]
    if (
        len(results) < 2
        or not table.tells_rows_apart(others)
        or len(set(map(sounds_measured, results))) > 1
    ):
        return []
    rest = ResultTable(table.with_columns({name: name for name in others}))
    if {*results} & {*marked}:
        return [] if status_columns(rest, options) else results
    # Without a TIMEOUT or the like, two columns of numbers may as well be two indicators.
    if (
        named
        or not alone
        or any(map(sounds_measured, free))
        or not (given or instance_column(table, [instances]))
    ):
        return []
    words = [name for name in others if not table.numerals(name).mostly]
    one_row_each = table.tells_rows_apart([instances, *words])
    if not one_row_each or (
        any(endings.status.any() for endings in status_columns(rest, options).values())
        and len(results) < 3
    ):
        return []
    return results if options.timeout or _has_decimals(table, results[0]) else []


def _result_columns(
    table: CsvTable,
    names: Sequence[str],
    marked: Sequence[str],
    options: ImportOptions,
    *,
    chosen: bool,
) -> list[str]:
    """Those of these columns that could be rivals' results. The `marked` ones hold status words."""
    numeric = [name for name in names if _holds_results(table, name, options)]
    results = {name for name in numeric if not names_quantity(name)}
    if len(results) > 1 and results & {*marked}:
        results |= {*marked}  # a TIMEOUT among its numbers shows that even "search" is a solver
    decimals = {name for name in results if _has_decimals(table, name)}
    if decimals and not chosen:  # whole numbers beside them count the instance's parts
        results &= {*marked} | decimals
    return [name for name in numeric if name in results]


def _has_status_words(table: CsvTable, name: str, options: ImportOptions) -> bool:
    return bool((without_status_words(table, name, options)[1].status != OK).any())


def _holds_results(table: CsvTable, name: str, options: ImportOptions) -> bool:
    cells, endings = without_status_words(table, name, options)
    if not cells.count():
        return bool((endings.status != OK).all())
    return 2 * NumberCells(cells).is_number.sum() >= cells.count()


def _has_decimals(table: CsvTable, name: str) -> bool:
    """Whether some number has a fraction. 1,234 and 1.234 count only if no number is longer."""
    numbers = table.numerals(name)
    cells = table.cells[name].filter(numbers.is_number)
    grouped = cells.str.contains(r"^[0-9]{1,3}([.,][0-9]{3})*$").all()
    return bool(cells.str.contains(r"^0?[.,]|\.[0-9]{3}$" if grouped else r"[.,][0-9]").any())


def _rival_names(rivals: Sequence[str]) -> tuple[list[str], str]:
    """The rivals' names without an ending that they share, such as "_time" or " (ms)", and that."""
    endings = {found[0] if (found := _UNIT_AT_END.search(name, 1)) else "" for name in rivals}
    suffix = endings.pop() if len(endings) == 1 else ""
    return [name.removesuffix(suffix) for name in rivals], suffix


def _one_result_each(table: CsvTable, columns: Sequence[str], options: ImportOptions) -> Groups:
    rivals, suffix = _rival_names(columns)
    given = [word for word in options.indicators if table.find(word) not in columns]
    if given and len(options.indicators) > 1:
        what = "a table with one column for each rival holds one indicator"
        remedy = f"Give its name alone, and the columns with {option('rivals')}."
        raise input_error(option("indicators"), what, remedy)
    endings = (without_status_words(table, name, options)[1] for name in columns)
    if given:
        result = given[0]
    elif suffix and sounds_measured(f"x{suffix}"):
        result = suffix.strip(" _") if "time" in suffix else f"time{suffix}"
    elif not suffix and (options.timeout or any((one.status == TIMEOUT).any() for one in endings)):
        result = "time"
    else:
        result = f"value{suffix}"
    return {rival: {result: name} for rival, name in zip(rivals, columns, strict=True)}
