"""A report's numbered figures and tables, with their captions."""

import base64
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tuiexp.analysis.answer import Axis, Heatmap, Plot, Table
from tuiexp.analysis.compute.selection import alpha_of, select_trials
from tuiexp.errors import InputError
from tuiexp.render.export import plot_bytes, plot_text
from tuiexp.render.markdown import answer_table, escaped, fenced
from tuiexp.render.report.findings import Finding, Study, plot_contents
from tuiexp.text import confidence_level, counted, listing

_MAX_ROWS = 60
_TEXT_SIZE = 88, 20

ImageMaker = Callable[[Plot | Heatmap, str], str]
"""Gives the Markdown that shows a plot as an image, given the figure's name."""


class ImageFolder:
    """Images as PNG and PDF files in a folder, gathered until the report is written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: dict[Path, bytes] = {}

    def __call__(self, plot: Plot | Heatmap, name: str) -> str:
        stem = name.lower().replace(" ", "-")
        paths = [self._folder / f"{stem}{suffix}" for suffix in (".png", ".pdf")]
        self.files |= {path: plot_bytes(plot, path, "ascii") for path in paths}
        png, pdf = (quote(os.fsencode(f"{self._folder.name}/{path.name}")) for path in paths)
        return (
            f"<details><summary>The plot as text</summary>\n\n{_as_text(plot)}\n\n</details>\n\n"
            f"![{name}]({png}) [PDF]({pdf})"
        )


def inline_image(plot: Plot | Heatmap, name: str) -> str:
    """An SVG image that is held in its own link."""
    data = base64.b64encode(plot_bytes(plot, Path("figure.svg"), "ascii")).decode()
    return f"![{name}](data:image/svg+xml;base64,{data})"


class Exhibits:
    """Numbers the figures and tables in the order of their showing, and shows each only once."""

    def __init__(self, image: ImageMaker | None) -> None:
        """Without `image`, plots are drawn as text."""
        self._image = image
        self._plots: set[tuple[str, str]] = set()
        self._tables: set[int] = set()

    def show(self, exhibit: Plot | Heatmap | Table, finding: Finding, study: Study) -> list[str]:
        """The Markdown blocks of a plot or table; none if it has been shown."""
        if isinstance(exhibit, Table):
            return self._table(exhibit, finding, study)
        if (key := (study.name, plot_contents(exhibit))) in self._plots:
            return []
        self._plots.add(key)
        name = f"Figure {len(self._plots)}"
        words = [_plotted(exhibit), _trial_count(finding, study), _bars(exhibit, finding, study)]
        caption = f"**{name}.** {escaped(' '.join(filter(None, words)))}"
        try:
            if self._image:
                return [f"{self._image(exhibit, name)}\n{caption}"]
        except InputError as error:
            caption += " " + escaped(f"It is drawn as text, since {error.problems[0].what}.")
        return [_as_text(exhibit), caption]

    def _table(self, table: Table, finding: Finding, study: Study) -> list[str]:
        if not table.rows or id(table) in self._tables:
            return []
        self._tables.add(id(table))
        words = [f"{table.title or f'The estimates of the {finding.view} view'}."]
        words.append(_trial_count(finding, study))
        if (more := len(table.rows) - _MAX_ROWS) > 0:
            words.append(f"It has {more:,} more rows, which tuiexp analyze --csv gives.")
        caption = f"**Table {len(self._tables)}.** {escaped(' '.join(words))}"
        return [caption, answer_table(table, _MAX_ROWS)]


def _as_text(plot: Plot | Heatmap) -> str:
    return fenced(plot_text(plot, "ascii", _TEXT_SIZE))


def _axis_name(axis: Axis) -> str:
    return f"{axis.label} on a log scale" if axis.log else axis.label


def _plotted(plot: Plot | Heatmap) -> str:
    """What a figure plots, in sentences."""
    x, y = _axis_name(plot.x), _axis_name(plot.y)
    if isinstance(plot, Heatmap) or any(series.style == "cells" for series in plot.series):
        shown = f"It has a cell for each {listing([name for name in (x, y) if name])}."
    else:
        names = list(dict.fromkeys(series.name for series in plot.series if series.name))
        shown = f"It plots {y or 'the values'}" + (f" against {x}" if x else "")
        shown += f", for {listing(names, 8)}." if names else "."
    return f"{plot.title.rstrip('.')}. {shown}" if plot.title else shown


def _trial_count(finding: Finding, study: Study) -> str:
    """How many trials stand behind a finding, after its option `where`."""
    trials = study.trials
    if finding.request.where:
        trials = select_trials(trials, finding.request).trials
    counts = np.bincount(trials.rows.point)
    counts = counts[counts > 0]
    said = f"It rests on {counted(len(trials.rows), 'trial')}"
    if len(counts) < 2:
        return f"{said}."
    least, most = counts.min(), counts.max()
    each = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    return f"{said}, {each} at each of {len(counts):,} design points."


def _bars(plot: Plot | Heatmap, finding: Finding, study: Study) -> str:
    """What a figure's bars, bands or whiskers mean, if it has any."""
    if isinstance(plot, Heatmap) or not (styles := {s.style for s in plot.series if len(s.low)}):
        return ""
    marks = "Bands" if "band" in styles else "Whiskers" if "boxes" in styles else "Error bars"
    confidence = confidence_level(alpha_of(study.trials, finding.request))
    return f"{marks} show {plot.spread or f'{confidence} confidence intervals'}."
