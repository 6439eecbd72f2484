"""The session that gives a batch's rows to the kernels, in slices that keep the deadline."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuiexp.design.model import Design
from tuiexp.harness.batch import DEADLINE, DONE, Batch, Outcome
from tuiexp.harness.session import Session
from tuiexp.programs.builtin.list_search.arrays import LANES, MAX_SHORT, SETTINGS, Settings
from tuiexp.programs.builtin.list_search.names import COSTS, RULES
from tuiexp.programs.builtin.list_search.scalar_kernel import simulate_trial
from tuiexp.programs.builtin.list_search.simulator import Simulator
from tuiexp.programs.builtin.list_search.timed_search import time_requests
from tuiexp.programs.outcome_columns import value_table

_SLICE_WORK = 20_000_000
"""Requests and list places in a slice: a few hundredths of a second, or less."""
_SLICE_ROWS = 1 << 16
_TIMES = ("cpu_time", "wall_time")
_OUTPUTS = (*COSTS, *_TIMES, "max_rss")
"""The last is left empty here, for the process that isolates a timed trial to fill in."""


class ListSearchSession(Session):
    """Runs list-search trials: many rows to a kernel call, unless each needs its own clock."""

    def __init__(self, design: Design) -> None:
        wanted = design.indicators
        self._columns = np.array([wanted.index(c) if c in wanted else -1 for c in COSTS])
        self._sources = np.array([_OUTPUTS.index(name) for name in wanted])
        self._agree = design.checks.agree
        self._wanted = {*wanted, design.checks.agree}
        self._row_by_row = (
            design.limits.timeout or design.checks.agree or not self._wanted.isdisjoint(_TIMES)
        )
        self._paired = design.paired
        self._points: Settings | None = None
        self._simulator = Simulator(MAX_SHORT)

    def run(self, batch: Batch, outcome: Outcome) -> None:
        settings, point = self._settings(batch)
        if (longest := int(settings["n"].max(initial=1))) > self._simulator.capacity:
            self._simulator = Simulator(longest)
        if self._row_by_row:
            self._run_rows(settings, point, batch, outcome)
            return
        progress, all_keys = outcome.progress, np.asarray(batch.key, np.uint64)
        while (start := progress[DONE]) < len(batch):
            if start and time.monotonic_ns() > progress[DEADLINE]:
                return
            ahead = slice(start, start + _SLICE_ROWS)
            rounds, width = self._next_slice(settings, point[ahead], all_keys[ahead])
            rows = slice(start, start + rounds * width)
            round_settings = settings[point[start : start + width]]
            keys = all_keys[rows].reshape(rounds, width)
            values = value_table(outcome)[rows].reshape(rounds, width, -1)
            self._simulator.run(round_settings, keys, self._columns, values)
            progress[DONE] = rows.stop

    def _settings(self, batch: Batch) -> tuple[Settings, Any]:
        """A table of settings, and each row's index in it."""
        if self._points is None or len(self._points) < len(batch.points):
            self._points = _table(batch.points)
        point = np.asarray(batch.point)
        if not batch.noise:
            return self._points, point
        settings = self._points[point]
        for name, draws in batch.noise.items():
            settings[name] = [RULES.index(rule) for rule in draws] if name == "rule" else draws
        return settings, np.arange(len(batch))

    def _next_slice(self, settings: Settings, point: Any, key: Any) -> tuple[int, int]:
        """The rounds and width of the first rows, which run together.

        Whole rounds of the same points make a rectangle, whose rounds can share vectors. Any other
        rows make a single line.
        """
        repeats = np.flatnonzero(point == point[0])
        width = int(repeats[1]) if len(repeats) > 1 else len(point)
        round_settings = settings[point[:width]]
        work = np.cumsum(round_settings["m"] + round_settings["n"] + round_settings["r"])
        if work[-1] > 8 * _SLICE_WORK:
            # Paired rows share their requests, so parting them multiplies the work.
            least = LANES if self._paired else 1
            return 1, min(width, max(int(np.searchsorted(work, _SLICE_WORK)), least))
        rounds = min(len(point) // width, max(_SLICE_WORK // int(work[-1]), 1))
        if round_settings["n"].max() <= MAX_SHORT and work[-1] * LANES <= 32 * _SLICE_WORK:
            rounds = min(len(point) // width, -(-rounds // LANES) * LANES)
        points = point[: rounds * width].reshape(rounds, width)
        keys = key[: rounds * width].reshape(rounds, width)
        _, first, alike = np.unique(keys[0], return_index=True, return_inverse=True)
        irregular = np.flatnonzero((points != points[0]) | (keys != keys[:, first[alike]]))
        return (int(irregular[0]) // width if len(irregular) else rounds), width

    def _run_rows(self, settings: Settings, point: Any, batch: Batch, outcome: Outcome) -> None:
        """One trial at a time, so that each has its own times and its own timeout."""
        outputs = np.full(len(_OUTPUTS), np.nan)
        columns = np.array([i if cost in self._wanted else -1 for i, cost in enumerate(COSTS)])
        zipf, lists = self._simulator.zipf, self._simulator.lists
        arrays = (columns, outputs, *zipf, *lists)
        # A tiny trial compiles each kernel before any real trial's clock runs.
        tiny, any_key = np.ones(1, SETTINGS)[0], np.uint64(0)
        simulate_trial(tiny, any_key, *arrays)
        if timed := not self._wanted.isdisjoint(_TIMES):
            time_requests(tiny, any_key, zipf, lists)
        for row in outcome.rows():
            trial_settings, key = settings[point[row]], np.uint64(batch.key[row])
            simulate_trial(trial_settings, key, *arrays)
            if timed:
                outputs[len(COSTS) : -1] = time_requests(trial_settings, key, zipf, lists)
            outcome.put_row(row, outputs[self._sources].tolist())
            if self._agree:
                outcome.answer(row, repr(outputs.item(_OUTPUTS.index(self._agree))))


def _table(points: Sequence[Mapping[str, Any]]) -> Settings:
    """Noise parameters, which no point holds, are 0 until a batch gives their draws."""
    numbers = ("n", "m", "skew", "r")
    rows = [(RULES.index(p.get("rule", RULES[0])), *(p.get(k, 0) for k in numbers)) for p in points]
    return np.array(rows, SETTINGS)
