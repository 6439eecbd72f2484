"""The rows of summary.csv for a run."""

from types import SimpleNamespace
from typing import Any

from tuiexp.store.folder import Run
from tuiexp.store.headings import factor_heading as factor_heading
from tuiexp.store.summary_columns import SUMMARY_COLUMNS as SUMMARY_COLUMNS
from tuiexp.store.summary_columns import summary_columns
from tuiexp.store.trials import load_trials


def read_snapshot(run: Run) -> Any:
    stats, found = load_trials(run).running_stats(), {}
    for name in run.indicators:
        columns = summary_columns(run.design, stats.point_estimates(name))
        found[name] = [
            SimpleNamespace(
                point=p, **{k: None if v[p] != v[p] else v[p] for k, v in columns.items()}
            )
            for p in range(len(run.points))
        ]
    return SimpleNamespace(summaries=found)
