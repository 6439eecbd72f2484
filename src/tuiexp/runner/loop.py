"""The runner's main loop: hand out trials, record results, publish summaries, obey orders."""

import time

from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.programs.interface import Program
from tuiexp.runner.control import Control
from tuiexp.runner.provenance import Provenance
from tuiexp.runner.recorder import Record
from tuiexp.runner.schedule import Schedule
from tuiexp.runner.timing_lock import Turn
from tuiexp.runner.workers.pool import Pool
from tuiexp.runner.workers.task import MAX_ROWS, SLICE, Result

_TICK = 0.1
_PUBLISH, _SYNC = 0.5, 5.0
_PUBLISHING_SHARE = 0.05
"""A design with many points is summarised less often, to keep that under this share of the time."""


class Rounds:
    def __init__(
        self, control: Control, program: Program, pool: Pool, record: Record, provenance: Provenance
    ) -> None:
        self._control, self._pool, self._record, self._provenance = (
            control,
            pool,
            record,
            provenance,
        )
        self._design = design = control.run.design
        self._schedule = Schedule(design, record.ledger)
        self._whole_rounds = pool.whole_rounds or (
            program.shares_rounds and design.paired and not design.timed
        )
        self._cap, self._size = design.trials, 1
        self._seconds, self._seconds_before = 0.0, control.state.seconds
        """Spent on trials since this start, and before it."""
        self._rows = 0
        self._first = 0.0, 0
        """The seconds and rows of the first result, which may have had to compile."""
        self._warm_rows, self._warm_seconds = 0, 0.0
        self._published, self._next_publication, self._next_sync = -1, 0.0, time.monotonic() + _SYNC

    def run(self, turn: Turn | None) -> bool:
        """Whether the run reached its end, rather than being stopped."""
        pool, control = self._pool, self._control
        last = time.monotonic()
        if self._design.timed:
            self._publish()  # which loads libraries: better now than beside the first trials
        while (order := control.order()) != "stop":
            if order == "pause":
                self._pause(turn)
            elif turn and not turn.take():
                control.update(
                    status="queued", message=f"waiting for the timed run {turn.holder()}"
                )
            elif not self._hand_out():
                return True
            else:
                control.update(status="running", message=pool.note, workers=pool.seats)
            busy = pool.pending and pool.seats
            result = pool.collect(_TICK)
            last, since = time.monotonic(), last
            if busy:
                # Loading and compiling come before the first result, and are no part of the pace.
                self._seconds += last - since if self._rows else result.seconds if result else 0
            if result:
                self._accept(result)
            if last >= self._next_publication:
                self._publish()
        return False

    def wind_up(self, results: list[Result], *, ended: bool) -> None:
        """Keep the results that came as the pool closed, and write the last summary."""
        for result in results:
            self._record.add(_before_any_failure(result))
        self._record.writer.sync()
        design, done = self._design, self._record.done
        planned = self._control.state.planned * len(self._control.run.points)
        self._publish(fixed_size=ended and done == planned and not design.stop.decided, final=True)

    @property
    def ending(self) -> str:
        """Why a finished run has fewer trials than its cap, if it has."""
        if self._cap < self._design.trials:
            return "the time budget was spent"
        settled = len(self._control.run.points) - len(self._record.stopping.active)
        return (
            f"{settled:,} of {len(self._control.run.points):,} points settled early"
            if settled
            else ""
        )

    def _pause(self, turn: Turn | None) -> None:
        for task in reversed(self._pool.recall()):
            self._schedule.give_back(task)
        if self._pool.pending:
            self._control.update(message="pausing after the trials under way")
            return
        self._control.update(status="paused", message="")
        if turn:
            turn.release()

    def _hand_out(self) -> bool:
        """Keep every seat busy. False when nothing is running and nothing is left to run."""
        pool, record = self._pool, self._record
        budget, block = self._design.stop.seconds, self._design.variance.block
        if budget and self._seconds >= budget:
            self._cap = min(self._cap, -(-self._schedule.begun // block) * block)
        seats = max(pool.seats, 1)
        # A spare task per seat hides the time spent here. A timed run does one thing at a time.
        while pool.pending < (seats if self._design.timed else 2 * seats):
            stopping = record.stopping
            limit = min(self._cap, stopping.checkpoint)
            share = self._rows_left(limit) // (2 * seats) if seats > 1 else MAX_ROWS
            size = max(min(self._size, share), self._size // 16, 1)
            if task := self._schedule.take(
                size, stopping.active, limit, whole_rounds=self._whole_rounds
            ):
                pool.submit(task)
            elif pool.pending:
                break
            elif limit < self._cap and len(stopping.active):
                record.pass_checkpoint()
            else:
                return False
        return True

    def _accept(self, result: Result) -> None:
        if (result.rows.status != OK).any() and self._control.stopping():
            result = _before_any_failure(result)
        self._schedule.give_back(result.rest)
        if rows := len(result.rows):
            fitting = int(rows * SLICE / 2 / max(result.seconds, 1e-6))
            self._size = max(min(fitting, 32 * max(rows, self._size), MAX_ROWS), 1)
            if not self._rows and result.cold:
                self._first = self._seconds, rows
            self._rows += rows
            if not result.cold:
                self._warm_rows += rows
                self._warm_seconds += result.seconds / max(self._pool.seats, 1)
        self._record.add(result)
        self._record.check_hope()

    def _rows_left(self, limit: int) -> int:
        counts = self._record.tally.statuses[self._record.stopping.active].sum(axis=1)
        return int((limit - counts).clip(min=0).sum())

    def _publish(self, *, fixed_size: bool = False, final: bool = False) -> None:
        record, start = self._record, time.thread_time()
        if record.done == self._published and not final:
            return
        record.publish(fixed_size=fixed_size)
        self._provenance.note_changes()
        self._provenance.note_imports(dict(self._pool.imported))
        self._provenance.note_hosts(dict(self._pool.hosts))
        left = self._rows_left(self._cap)
        seconds, rows = self._seconds - self._first[0], self._rows - self._first[1]
        seconds_left = left * seconds / rows if rows else -1.0
        if budget := self._design.stop.seconds:
            seconds_left = min(seconds_left, max(budget - self._seconds, 0))
        statuses = record.tally.statuses.sum(axis=0)
        self._control.update(
            done=record.done,
            total=record.done + left,
            failed=int(statuses[FAILED]),
            timeouts=int(statuses[TIMEOUT]),
            seconds=self._seconds_before + self._seconds,
            pace=self._warm_seconds / max(self._warm_rows, 1) or self._control.state.pace,
            seconds_left=float(seconds_left),
            bytes=record.writer.size,
            fixed_size=fixed_size,
        )
        cost = time.thread_time() - start if self._published >= 0 else 0
        now = time.monotonic()
        # The first summaries come sooner, so that the plot appears at once.
        self._next_publication = now + max(min(_PUBLISH, self._seconds), cost / _PUBLISHING_SHARE)
        self._published = record.done
        if now >= self._next_sync:
            record.writer.sync()
            self._next_sync = now + _SYNC


def _before_any_failure(result: Result) -> Result:
    """A signal that stops the run may have reached the trial too, so that one is run again."""
    faulty = result.rows.status != OK
    if not faulty.any():
        return result
    return Result(result.rows[: int(faulty.argmax())], {}, result.rest, result.seconds)
