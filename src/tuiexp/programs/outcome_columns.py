"""NumPy's arrays into the harness's batches, and its outcomes into columns of trials."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design
from tuiexp.harness.answers import ANSWER_BYTES, EXACT_ANSWER
from tuiexp.harness.batch import Batch, Outcome, Settings
from tuiexp.harness.words import HOLDS_WORD, WORD_BYTES
from tuiexp.text import printable


def batch_of(
    points: Sequence[Settings],
    point: NDArray[np.int32],
    trial: NDArray[np.int64],
    key: NDArray[np.uint64],
    noise: Mapping[str, NDArray[Any]],
) -> Batch:
    draws = {
        name: _plain(one) if one.dtype.kind in "fi" else one.tolist() for name, one in noise.items()
    }
    return Batch(points, _plain(point), _plain(trial), _plain(key), draws)


def value_table(outcome: Outcome) -> NDArray[np.float64]:
    """A writable view of an outcome's values, with a row for each trial."""
    return np.asarray(outcome.values).reshape(-1, outcome.width)


def indicator_columns(design: Design, outcome: Outcome) -> dict[str, NDArray[Any]]:
    """A copy of each indicator's values. If any is a word, it holds objects: str and float."""
    words = np.asarray(outcome.words).view(f"S{WORD_BYTES}").reshape(-1, outcome.width)
    columns = {}
    for name, values, text in zip(design.indicators, value_table(outcome).T, words.T, strict=True):
        holds_word = values == HOLDS_WORD
        columns[name] = values.astype(object if holds_word.any() else float)
        columns[name][holds_word] = _decoded(text[holds_word])
    return columns


def answer_column(design: Design, outcome: Outcome) -> dict[str, NDArray[Any]]:
    """The trials' stored answers as a column; none if the design has no `agree`."""
    if not (agree := design.checks.agree):
        return {}
    stored = np.asarray(outcome.answers).view(f"S{ANSWER_BYTES}")
    return {
        EXACT_ANSWER if agree in design.indicators else agree: np.array(_decoded(stored), object)
    }


def _plain(numbers: NDArray[Any]) -> "array[Any]":
    return array(numbers.dtype.char, numbers.tobytes())


def _decoded(texts: NDArray[np.bytes_]) -> list[str]:
    return [printable(text.decode(errors="replace")) for text in texts]
