"""Handing a batch's rows to the kernel, in slices short enough to keep the deadline."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuiexp.design.model import Design
from tuiexp.programs.batch import DEADLINE, DONE, Batch, Outcome
from tuiexp.programs.builtin.list_search import COSTS, RULES
from tuiexp.programs.builtin.list_search.kernel import simulate
from tuiexp.programs.builtin.list_search.layout import LANES, SETTINGS, SHORT, Settings, workspace
from tuiexp.programs.interface import Session

_SLICE_WORK = 20_000_000
"""Requests and list places in a slice: a few hundredths of a second, or less."""
_SLICE_ROWS = 1 << 16
_TIMES = ("cpu_time", "wall_time")


def open_session(design: Design) -> Session:
    return _ListSearch(design)


class _ListSearch(Session):
    def __init__(self, design: Design) -> None:
        wanted = design.indicators
        self._columns = np.array([wanted.index(c) if c in wanted else -1 for c in COSTS])
        self._clocks = [(wanted.index(t), i) for i, t in enumerate(_TIMES) if t in wanted]
        self._agree = design.agree
        self._row_by_row = bool(design.timed or design.timeout or design.agree or self._clocks)
        self._paired = design.paired
        self._points: Settings | None = None
        self._space = workspace(1)

    def run(self, batch: Batch, outcome: Outcome) -> None:
        settings, point = self._settings(batch)
        if (longest := settings["n"].max(initial=1)) > len(self._space[0].probability):
            self._space = workspace(longest)
        if self._row_by_row:
            self._run_rows(settings, point, batch, outcome)
            return
        progress = outcome.progress
        while (start := int(progress[DONE])) < len(batch):
            if start and time.monotonic_ns() > progress[DEADLINE]:
                return
            ahead = slice(start, start + _SLICE_ROWS)
            rounds, width = self._next_slice(settings, point[ahead], batch.key[ahead])
            rows = slice(start, start + rounds * width)
            self._simulate(
                settings[point[start : start + width]],
                batch.key[rows].reshape(rounds, width),
                outcome.values[rows].reshape(rounds, width, -1),
            )
            progress[DONE] = rows.stop

    def _settings(self, batch: Batch) -> tuple[Settings, Any]:
        """A table of settings, and each row's index in it."""
        if self._points is None:
            self._points = _table(batch.points)
        if not batch.noise:
            return self._points, batch.point
        settings = self._points[batch.point]
        for name, draws in batch.noise.items():
            settings[name] = [RULES.index(rule) for rule in draws] if name == "rule" else draws
        return settings, np.arange(len(batch))

    def _next_slice(self, settings: Settings, point: Any, key: Any) -> tuple[int, int]:
        """The rounds and width of the first rows, which run together.

        Whole rounds of the same points make a rectangle, whose rounds can share vectors. Any other
        rows make a single line.
        """
        again = np.flatnonzero(point == point[0])
        width = int(again[1]) if len(again) > 1 else len(point)
        line = settings[point[:width]]
        work = np.cumsum(line["m"] + line["n"] + line["r"])
        if work[-1] > 8 * _SLICE_WORK:
            # Paired rows share their requests, so parting them multiplies the work.
            least = LANES if self._paired else 1
            return 1, min(width, max(int(np.searchsorted(work, _SLICE_WORK)), least))
        rounds = min(len(point) // width, max(_SLICE_WORK // int(work[-1]), 1))
        if line["n"].max() <= SHORT and work[-1] * LANES <= 32 * _SLICE_WORK:
            rounds = min(len(point) // width, -(-rounds // LANES) * LANES)
        points = point[: rounds * width].reshape(rounds, width)
        keys = key[: rounds * width].reshape(rounds, width)
        _, first, alike = np.unique(keys[0], return_index=True, return_inverse=True)
        broken = np.flatnonzero((points != points[0]) | (keys != keys[:, first[alike]]))
        return (int(broken[0]) // width if len(broken) else rounds), width

    def _simulate(self, settings: Settings, keys: Any, values: Any) -> None:
        ranked = np.lexsort((settings["m"], keys[0], settings["skew"], settings["n"]))
        simulate(settings, ranked, keys, self._columns, values, *self._space)

    def _run_rows(self, settings: Settings, point: Any, batch: Batch, outcome: Outcome) -> None:
        """One trial at a time, so that each has its own times and its own timeout."""
        keys, only = np.zeros((1, 1), np.uint64), np.zeros(1, np.int64)
        costs = np.zeros((1, 1, len(COSTS)))
        wanted = np.flatnonzero(self._columns >= 0)
        asked = np.array(
            [i if i in wanted or c == self._agree else -1 for i, c in enumerate(COSTS)]
        )
        zipf, lists, _ = self._space
        # Compile on a trial of no size, before any trial's clock runs.
        least = np.array([(0, 1, 1, 0.0, 1)], SETTINGS)
        simulate(least, only, keys, asked, costs, *self._space)
        if self._clocks:
            from tuiexp.programs.builtin.list_search.stopwatch import time_requests

            time_requests(least[0], keys[0, 0], zipf, lists)
        for row in outcome.rows():
            this, keys[0, 0] = settings[point[row] : point[row] + 1], batch.key[row]
            simulate(this, only, keys, asked, costs, *self._space)
            outcome.values[row, self._columns[wanted]] = costs[0, 0, wanted]
            if self._agree in COSTS:
                outcome.answer(row, repr(costs.item(COSTS.index(self._agree))))
            if self._clocks:
                times = time_requests(this[0], keys[0, 0], zipf, lists)
                for column, clock in self._clocks:
                    outcome.values[row, column] = times[clock]


def _table(points: Sequence[Mapping[str, Any]]) -> Settings:
    """Noise parameters, which no point holds, are 0 until a batch gives their draws."""
    numbers = ("n", "m", "skew", "r")
    rows = [(RULES.index(p.get("rule", RULES[0])), *(p.get(k, 0) for k in numbers)) for p in points]
    return np.array(rows, SETTINGS)
