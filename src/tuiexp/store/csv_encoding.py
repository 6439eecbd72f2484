"""Columns of numbers and levels as CSV bytes, at millions of rows a second."""

import io
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from tuiexp.design.model import Value
from tuiexp.stats.estimate import Floats
from tuiexp.store.csv_cells import cell


def number_cells(values: Floats) -> pl.Series:
    """Whole numbers have no decimal point, and NaN is empty.

    A value's spelling never depends on its neighbours, so batches can be cut anywhere.
    """
    whole = values == np.floor(values)
    if whole.any():
        whole &= (np.abs(values) < 2.0**53) & ((values != 0) | ~np.signbit(values))
    floats = pl.Series(values, nan_to_null=True)
    if not whole.any():
        return floats
    if (whole | np.isnan(values)).all():
        return floats.cast(pl.Int64)
    places = np.flatnonzero(whole)
    integers = pl.Series(values[places].astype(np.int64)).cast(pl.String)
    return floats.cast(pl.String).scatter(places, integers)


def joined_cells(rows: Iterable[Sequence[Value]]) -> pl.Series:
    """Each row's fields as one ready-made piece of a line."""
    return pl.Series([",".join(map(cell, row)) for row in rows], dtype=pl.String)


def csv_bytes(columns: Sequence[pl.Series]) -> bytes:
    """Lines without a header. Text must have been through `cell`."""
    buffer = io.BytesIO()
    frame = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    frame.write_csv(buffer, include_header=False, quote_style="never")
    return buffer.getvalue()
