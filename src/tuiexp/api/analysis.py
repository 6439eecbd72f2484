"""A view's answer, as a script sees it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from tuiexp.analysis.answer import Answer, Table
from tuiexp.errors import input_error
from tuiexp.render.export import has_matplotlib, numbered
from tuiexp.render.latex import latex_table
from tuiexp.render.markdown import answer_table

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


class Analysis:
    """The answer of one view: a sentence, tables and figures."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self.sentence = answer.sentence
        self.method = answer.method
        self.notes = list(answer.notes)
        """Cautions, and what to try next."""

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *(f"Note: {note}" for note in self.notes)])

    @property
    def regressions(self) -> list[str]:
        """For a comparison: a sentence for each rival and point that is worse than the baseline."""
        return list(self._answer.regressions)

    @property
    def regression(self) -> bool:
        """Whether there is any such regression."""
        return self._answer.regression

    @property
    def regression_excluded(self) -> bool:
        """Whether the trials rule out any regression. If neither holds, they could not tell."""
        return not (self._answer.regression or self._answer.find_doubts())

    @property
    def table(self) -> pl.DataFrame:
        """The main table, with the columns that `tuiexp analyze --csv` prints."""
        return self.tables[0]

    @cached_property
    def tables(self) -> list[pl.DataFrame]:
        """Every table, beginning with the main one."""
        from tuiexp.api.frames import table_frame

        return list(map(table_frame, (self._answer.table, *self._answer.more_tables)))

    def latex(self, table: int = 1) -> str:
        """A table as a LaTeX `tabular` with booktabs' rules, and the best values in bold."""
        return latex_table(self._table(table))

    def markdown(self, table: int = 1) -> str:
        """A table as Markdown, with the best values in bold."""
        return answer_table(self._table(table))

    def _table(self, number: int) -> Table:
        return numbered((self._answer.table, *self._answer.more_tables), str(number), "table")

    def figure(self, plot: int | str = 1) -> Figure:
        """A new matplotlib figure of a plot. It is chosen by number or name, as in `--plot`."""
        chosen = numbered(self._answer.plots, str(plot), "plot")
        if not has_matplotlib():
            remedy = 'Install tuiexp with its extra: pip install ".[figures]"'
            raise input_error("", "A figure needs matplotlib", remedy)
        from tuiexp.render.figures import draw_figure

        return draw_figure(chosen)
