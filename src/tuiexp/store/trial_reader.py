"""Reading trials.csv as tuiexp wrote it, a chunk at a time."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows, is_text, needed_columns, no_rows, optional_columns
from tuiexp.design.model import ABSENT, Factor
from tuiexp.design.status import OK, STATUS_WORDS
from tuiexp.errors import file_error
from tuiexp.harness.trial_keys import GOLDEN, mix
from tuiexp.store.csv_cells import cell, csv_line, escape_formula, unescape_formula
from tuiexp.store.folder import TRIALS, Run
from tuiexp.text import label

CHUNK_BYTES = 8_000_000
_TAIL_BYTES = 1 << 20
UNRESUMABLE = (
    "this is damaged, or was saved again by another program, so trials can't be added",
    "Restore it, or start a new run of the folder's design.toml.",
)


class NotOriginalFile(Exception):
    """The file was saved again by another program, or damaged. `resaved_rows` can tell which."""


def level_codes(cells: pl.Series, factor: Factor) -> NDArray[Any]:
    """Each cell's index among the factor's levels. It is empty where the factor doesn't apply."""
    if ABSENT in factor.levels[-1:]:
        cells = cells.fill_null(ABSENT)
    elif cells.has_nulls():
        raise NotOriginalFile
    return cells.to_physical().to_numpy()


class PointFinder:
    """Finds design points from the indexes of their levels."""

    def __init__(self, run: Run) -> None:
        factors = run.design.factors
        self._weights = mix(np.arange(1, len(factors) + 1, dtype=np.uint64) * np.uint64(GOLDEN))
        codes = []
        for column, factor in enumerate(factors):
            place = {level: code for code, level in enumerate(factor.levels)}
            codes.append(np.array([place[point[column]] for point in run.points]))
        keys = self._keys(codes, len(run.points))
        self._order = np.argsort(keys).astype(np.int32)
        self._sorted = keys[self._order]

    def find(self, codes: Sequence[NDArray[Any]], count: int) -> NDArray[np.int32]:
        """-1 where the levels make no point of the design."""
        keys = self._keys(codes, count)
        place = np.searchsorted(self._sorted, keys)
        known = self._sorted.take(place, mode="clip") == keys
        return np.where(known, self._order.take(place, mode="clip"), np.int32(-1))

    def _keys(self, codes: Sequence[NDArray[Any]], count: int) -> NDArray[np.uint64]:
        # A random linear hash: the levels' full product may not fit in 64 bits.
        keys = np.zeros(count, np.uint64)
        for column, weight in zip(codes, self._weights, strict=True):
            keys += column.astype(np.uint64) * (weight | np.uint64(1))
        return keys


class TrialReader:
    """The whole lines of trials.csv at this moment. A torn last line is not among them.

    Its rows may be of points that were added after the given `Run` read its own.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._path = run, run.path / TRIALS
        design = run.design
        self.columns = needed_columns(design)
        self.end = self._start = 0
        """Where the whole lines end."""
        recorded = run.state()
        try:
            with self._path.open("rb") as file:
                header = file.readline(_TAIL_BYTES)
                size = file.seek(0, io.SEEK_END)
                file.seek(max(size - _TAIL_BYTES, 0))
                tail = file.read(min(size, _TAIL_BYTES))
        except FileNotFoundError:
            return
        except OSError as error:
            raise file_error(self._path, "read", error, "Check its permissions.") from None
        leading = [*design.factor_names, "trial", "status", *self.columns]
        if not header.endswith(b"\n") and csv_line(leading).encode().startswith(header):
            return
        extras = [
            name
            for name in optional_columns(design)
            if cell(name).encode() in header.strip().split(b",")
        ]
        if header != csv_line(leading + extras).encode():
            raise NotOriginalFile
        self.columns += extras
        self._start = len(header)
        # An editor may have dropped the last newline, and nothing else.
        intact = recorded.bytes == size + 1 and not recorded.live
        self.end = size if intact else size - len(tail) + tail.rfind(b"\n") + 1
        self._run = run.current()
        self._finder = PointFinder(self._run)
        self._schema = self._column_types()

    def chunks(self) -> Iterator[Rows]:
        if self.end <= self._start:
            return
        with self._path.open("rb") as file:
            file.seek(self._start)
            while (left := self.end - file.tell()) > 0 and (
                data := file.read(min(left, CHUNK_BYTES))
            ):
                yield self._parsed(data + file.readline() if left > CHUNK_BYTES else data)

    def sample(self, most: int) -> Rows:
        """About `most` rows from all over the file, at a cost that doesn't grow with it."""
        span = self.end - self._start
        if span <= 0:
            return no_rows(self.columns)
        lines = {}
        with self._path.open("rb", buffering=512) as file:
            file.seek(self._start)
            if span <= most * len(file.readline()):
                file.seek(self._start)
                return self._parsed(file.read(span))
            # Golden-ratio offsets can't fall into step with the rounds, as even ones could.
            for share in np.sort(np.arange(most) * 0.6180339887498949 % 1):
                file.seek(self._start - 1 + int(share * span))
                file.readline()
                if (offset := file.tell()) < self.end:
                    lines[offset] = file.readline()
        return self._parsed(b"".join(lines.values()))

    def _column_types(self) -> dict[str, pl.DataType]:
        design = self._run.design

        def among(values: Sequence[object]) -> pl.Enum:
            return pl.Enum([escape_formula(label(value)) for value in values])

        types: dict[str, pl.DataType] = {f.name: among(f.levels) for f in design.factors}
        types |= {"trial": pl.Int64(), "status": pl.Enum(STATUS_WORDS)}
        for name in self.columns:
            choices = design.sampled(name).choices if name in design.noise else ()
            indicator = self._run.indicators.get(name)
            text = indicator.kind == "text" if indicator else is_text(design, name)
            plain = pl.String() if text else pl.Float64()
            types[name] = among(choices) if choices else plain
        return types

    def _parsed(self, data: bytes) -> Rows:
        design = self._run.design
        try:
            # A line goes first, or polars would take a level such as x^2 for compressed data.
            frame = pl.read_csv(b"-\n" + data, has_header=False, skip_lines=1, schema=self._schema)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise NotOriginalFile from None
        if any(frame[name].has_nulls() for name in ("trial", "status", *design.noise)):
            raise NotOriginalFile
        codes = [level_codes(frame[factor.name], factor) for factor in design.factors]
        rows = Rows(
            self._finder.find(codes, frame.height),
            frame["trial"].to_numpy(),
            frame["status"].to_physical().to_numpy().astype(np.uint8),
            {name: self._column(frame[name]) for name in self.columns},
        )
        finished = rows.status == OK
        required = (name for name in design.indicators if name not in design.checks.optional)
        lacking = any((finished & _lacks_value(rows.columns[i])).any() for i in required)
        if rows.point.min() < 0 or rows.trial.min() < 1 or lacking:
            raise NotOriginalFile
        return rows

    @staticmethod
    def _column(cells: pl.Series) -> NDArray[Any]:
        if cells.dtype == pl.String:
            return np.array([unescape_formula(text or "") for text in cells], object)
        return cells.to_physical().cast(pl.Float64).to_numpy()


def _lacks_value(column: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(column == "" if column.dtype == object else ~np.isfinite(column))
