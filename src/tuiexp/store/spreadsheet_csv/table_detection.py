"""Where the table is in a CSV file: its separator, and the line that names its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, islice

from tuiexp.errors import input_error
from tuiexp.store.spreadsheet_csv.number_formats import is_numeral

SEPARATORS = "\t;,|"
"""Where two fit equally well the earlier wins, since commas may be decimal marks."""
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 200, 1_000_000
_DECLARED = re.compile(r'\A"?sep=([\t;,|])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_CODE_FENCE = re.compile(r"^```[^\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class CsvRecord:
    """A row of cells, with the first and last line that it stands on."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if cell.strip()}

    @property
    def repeats(self) -> bool:
        """Whether two of its cells have the same text."""
        return len({self.cells[place].strip() for place in self.filled}) < len(self.filled)

    @property
    def is_words(self) -> bool:
        return not any(is_numeral(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class TableLocation:
    """A table within a file: its separator, its header, and the text below."""

    separator: str
    header: CsvRecord
    body: str
    """The lines below the header."""


def find_table(text: str, where: str, expected: Collection[str]) -> TableLocation:
    """The table in text whose lines end in "\\n". Its header may hold `expected` names."""
    declared = _DECLARED.match(text)
    if declared:
        text = text[declared.end() :]
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    start = text[:_SAMPLE_CHARACTERS]
    samples = {mark: _sample(start, mark) for mark in (declared[1] if declared else SEPARATORS)}
    separator = max(samples, key=lambda mark: _regularity(samples[mark]))
    if not samples[separator]:
        raise input_error(where, "the file holds no table", "Export or restore it again.")
    header = _with_second_line(_header(samples[separator], where, expected), samples[separator])
    return TableLocation(
        separator, header, "".join(text.split("\n", header.last_line)[header.last_line :])
    )


def records(text: str, separator: str) -> Iterator[CsvRecord]:
    """The text's rows. If a quote is left open for very long, the last is empty and spans lines."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            yield CsvRecord(done + 1, reader.line_num, cells)
            done = reader.line_num
    except csv.Error:
        yield CsvRecord(done + 1, done + 2, [])


def _sample(text: str, separator: str) -> list[CsvRecord]:
    return list(islice((r for r in records(text, separator) if r.filled), _SAMPLE_RECORDS))


def _with_second_line(header: CsvRecord, sample: list[CsvRecord]) -> CsvRecord:
    """A header of two lines as one. The upper line names groups of columns, such as solvers."""
    if not header.repeats:
        return header
    place = sample.index(header)
    for start in range(max(place - 1, 0), min(place + 1, len(sample) - 2)):
        upper, lower, below = sample[start : start + 3]
        if not (upper.is_words and lower.is_words and len(upper.filled) > 1 and lower.repeats):
            continue
        names = [cell.strip() for cell in upper.cells]
        groups: Iterator[str] = accumulate(names, lambda last, name: name or last)
        cells = [
            f"{group} {cell.strip()}".strip()
            for group, cell in zip(groups, lower.cells, strict=False)
        ]
        if below.filled == {0} and not cells[0]:  # pandas names its first column on a third line
            cells[0], lower = below.cells[0], below
        if not (joined := CsvRecord(upper.line, lower.last_line, cells)).repeats:
            return joined
    return header


def _regularity(sample: list[CsvRecord]) -> int:
    """The longest stretch of lines with equally many cells, and more than one."""
    stretches = groupby(sample, lambda record: len(record.cells))
    return max((len(list(same)) for width, same in stretches if width > 1), default=0)


def _header(sample: list[CsvRecord], where: str, expected: Collection[str]) -> CsvRecord:
    wanted = {name.casefold() for name in expected}

    def hits(record: CsvRecord) -> int:
        return len(wanted & {cell.strip().casefold() for cell in record.cells})

    lower = sample[len(sample) // 2 :]
    counts = Counter(place for record in lower for place in record.filled)
    used = {place for place, count in counts.items() if 2 * count > len(lower)}

    def spans(record: CsvRecord) -> bool:
        # pandas and R leave their column of row numbers unnamed.
        return used - {0} <= record.filled

    named = max(sample, key=hits)
    if hits(named) > 1 or (hits(named) and spans(named) and named.is_words):
        return named
    first = next((place for place, record in enumerate(sample) if spans(record)), 0)
    # Details of the export may be as wide as the table, but an empty line sets them apart.
    for place in range(first + 1, min(len(sample) - 1, 20)):
        above, record = sample[place - 1], sample[place]
        if not (above.is_words and record.is_words):
            break
        if record.line > above.last_line + 1 and spans(record):
            return record
    if sample[first].is_words:
        return sample[first]
    if first and len(sample[first - 1].filled) > 1 and sample[first - 1].is_words:
        return sample[first - 1]
    remedy = "Put a line that names every column in words above it."
    if first and len(sample[first].cells) == 2:
        remedy += " For one column with decimal commas, make sep=; the first line."
    what = "this line holds numbers, and no line above it names its columns"
    raise input_error(f"{where}, line {sample[first].line}", what, remedy)
