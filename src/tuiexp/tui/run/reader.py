"""Following a run's folder at a pace that leaves the machine to the run."""

import time
from collections.abc import Callable

from textual.message_pump import MessagePump

from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.reading import RunReading
from tuiexp.store.state import State
from tuiexp.tui.widgets.background import Background

TICK = 0.1
_LIVE_PAUSE, _IDLE_PAUSE = 0.5, 1.0
_REST = 16
"""After work of some length, the reader rests this many times as long."""
_LONGEST_REST = 30.0


class Reader:
    """Polls a run's state, and reads its estimates again when they have changed."""

    def __init__(
        self,
        owner: MessagePump,
        monitor: RunMonitor,
        on_state: Callable[[State], None],
        on_reading: Callable[[RunReading], None],
        on_error: Callable[[str], None],
    ) -> None:
        self._monitor = monitor
        self._on_state, self._on_reading, self._on_error = on_state, on_reading, on_error
        self._states, self._readings = Background(owner), Background(owner)
        self._stamp: object = None
        self._status = ""
        self._look_at = self._read_at = 0.0
        self._seen_data = False
        self.showing_cost: Callable[[], float] = lambda: 0.0
        """Seconds that it takes to show a reading."""

    def tick(self) -> None:
        if time.monotonic() >= self._look_at and not self._states.busy:
            self._states.submit(self._look, self._looked, self._on_error)

    def hurry(self) -> None:
        self._look_at = self._read_at = 0.0

    def _look(self) -> tuple[State, object]:
        state = self._monitor.run.state()
        return state, self._monitor.stamp(state)

    def _looked(self, found: tuple[State, object]) -> None:
        (state, stamp), now = found, time.monotonic()
        eager = (
            state.live and not self._seen_data and state.seconds < 5 and state.status != "paused"
        )
        self._look_at = now + (0 if eager else _LIVE_PAUSE - TICK if state.live else _IDLE_PAUSE)
        self._on_state(state)
        rest = min(_REST * (self._readings.cost + self.showing_cost()), _LONGEST_REST)
        due = eager or state.status != self._status or now >= self._read_at + rest
        if stamp != self._stamp and due and not self._readings.busy:
            self._stamp, self._status, self._read_at = stamp, state.status, now
            self._readings.submit(self._monitor.read, self._read, self._on_error)

    def _read(self, found: tuple[RunReading, object]) -> None:
        reading, self._stamp = found
        summaries = reading.summaries(reading.run.design.indicators[0])
        self._seen_data = any(summary.ci_low is not None for summary in summaries)
        self._on_reading(reading)
