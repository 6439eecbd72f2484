"""Trials in samples: one for each design point, or for each level of a factor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.rows import ORDER
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Groups, Indexes


@dataclass(frozen=True)
class Samples:
    """A selection's trials in samples, each of one or more design points."""

    selection: Selection
    factors: list[str]
    """Those whose levels the points of a sample share."""

    @cached_property
    def _cells(self) -> list[list[int]]:
        return self.selection.cells(self.factors)

    @cached_property
    def first(self) -> list[int]:
        """A point of each sample."""
        return [cell[0] for cell in self._cells]

    @cached_property
    def owner(self) -> Indexes:
        """Each point's sample."""
        owner = np.empty(len(self.selection.trials.points), np.intp)
        owner[np.concatenate(self._cells)] = np.repeat(
            np.arange(len(self._cells)), list(map(len, self._cells))
        )
        return owner

    @property
    def mixed(self) -> bool:
        return len(self.first) < len(self.owner)

    def name(self, sample: Any) -> str:
        return self.selection.name(self.first[sample], self.factors)

    def total(self, by_point: Any) -> Floats:
        return np.array(np.bincount(self.owner, by_point), float)

    @cached_property
    def _order(self) -> Indexes | slice:
        """The rows by sample; where a sample is one point, as they were run."""
        rows = self.selection.trials.rows
        if self.mixed:
            return np.argsort(self.owner[rows.point], kind="stable")
        ran = rows.columns.get(ORDER)
        if ran is not None and ((np.diff(ran) < 0) & (np.diff(rows.point) == 0)).any():
            return np.lexsort((ran, rows.point))
        return slice(None)

    def of(self, by_row: Any) -> Groups:
        """A value for each trial, by sample."""
        sizes = self.total(self.selection.values.sizes).astype(np.intp)
        return Groups(by_row[self._order], np.cumsum([0, *sizes]))

    @cached_property
    def finished(self) -> Groups:
        values = self.of(self.selection.values.values)
        done = self.of(self.selection.trials.rows.status).values == OK
        return values.kept(done & ~np.isnan(values.values))

    @cached_property
    def ranked(self) -> Groups:
        values = self.of(worst_if_unfinished(self.selection))
        return values.kept(~np.isnan(values.values))


def samples_of(selection: Selection) -> Samples:
    """The samples asked for. Points with too few trials for a shape are pooled by rival."""
    if selection.request.factor or selection.values.sizes.max() > 2:
        return Samples(selection, selection.pool() or selection.others())
    rivals = selection.rivals()
    several = rivals is not None and len(selection.varied) > 1
    return Samples(selection, [rivals] if rivals and several else [])


def worst_if_unfinished(selection: Selection) -> Floats:
    """The trials' values, with an unfinished trial as infinitely bad, so that none flatters."""
    values, status = selection.values.values, selection.trials.rows.status
    if not selection.complete.all():
        worst = -np.inf if selection.indicator.better == "higher" else np.inf
        censored = (status == TIMEOUT) & ~np.isnan(values)
        values = np.where(status == OK, values, np.where(censored, np.inf, worst))
    return values
