"""Saving tables and plots. A file that exists is replaced only when that is asked for."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from tuiexp.analysis.answer import Heatmap, Plot, Table
from tuiexp.errors import file_error, input_error
from tuiexp.files import replace_file
from tuiexp.options import option
from tuiexp.render.latex import latex_table
from tuiexp.render.markdown import answer_table
from tuiexp.render.style import DrawingStyle
from tuiexp.store.csv_cells import csv_line
from tuiexp.store.folder import is_run
from tuiexp.store.own_files import is_own_name

Numbered = TypeVar("Numbered", Table, Plot | Heatmap)
FIGURE_SUFFIXES = (".pdf", ".png", ".svg")
TABLE_SUFFIXES = (".csv", ".md", ".tex")
_TEXT_SIZE = 100, 26
_MOST_LISTED = 12


def has_matplotlib() -> bool:
    return find_spec("matplotlib") is not None


def numbered(items: Sequence[Numbered], wanted: str, noun: str) -> Numbered:
    """The first plot or table that `chosen` finds."""
    return chosen(items, wanted, noun)[0]


def chosen(items: Sequence[Numbered], wanted: str, noun: str) -> list[Numbered]:
    """The plot or table with this number, from 1, or the plots with this name.

    `noun` is also the option that chooses them.
    """
    keys = [(str(n), "" if isinstance(one, Table) else one.name) for n, one in enumerate(items, 1)]
    entries = list(zip(keys, items, strict=True))
    if found := [item for key, item in entries if wanted and wanted.casefold() in key]:
        return found
    listed = "; ".join(
        f"{' or '.join(filter(None, key))}: {item.title or 'the main one'}"
        for key, item in entries[:_MOST_LISTED]
    )
    remedy = f"Choose by number. {listed}" if listed else "This answer has none."
    raise input_error(option(noun), f"there is no {noun} '{wanted}'", remedy)


def csv_lines(table: Table) -> Iterator[str]:
    yield csv_line(table.fields)
    for row in table.rows:
        yield csv_line(row.get(field) for field in table.fields)


def plot_text(plot: Plot | Heatmap, style: str, size: tuple[int, int] = _TEXT_SIZE) -> str:
    from tuiexp.render.plotting.plot import draw_plot, height_for

    lines = draw_plot(plot, size[0], height_for(plot, *size), DrawingStyle(style, colour=False))
    return "".join(f"{line.plain.rstrip()}\n" for line in lines)


def check_table_path(path: Path) -> None:
    """Refuse a name that promises a figure."""
    if path.suffix.lower() in FIGURE_SUFFIXES:
        what = f"a table is no figure, so its name can't end in {path.suffix}"
        raise input_error(str(path), what, "End it in .csv, .md or .tex, or export the plot.")


def names_table(path: Path) -> bool:
    """Whether the path's suffix asks for a table, and not for a plot."""
    return path.suffix.lower() in TABLE_SUFFIXES


def table_bytes(table: Table, path: Path) -> bytes:
    """As LaTeX or Markdown if the path's suffix names that, and otherwise as CSV."""
    check_table_path(path)
    match path.suffix.lower():
        case ".tex":
            text = latex_table(table)
        case ".md":
            text = f"{answer_table(table)}\n"
        case _:
            text = "".join(csv_lines(table))
    return text.encode(errors="backslashreplace")


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in (".txt", *FIGURE_SUFFIXES):
        remedy = "That of a table must end in .csv, .md or .tex."
        raise input_error(str(path), "a plot's name must end in .txt, .pdf, .png or .svg", remedy)
    if path.suffix.lower() != ".txt" and not has_matplotlib():
        remedy = 'Save it as .txt, or install tuiexp with its extra: pip install ".[figures]"'
        raise input_error(str(path), "a figure needs matplotlib", remedy)


def plot_bytes(plot: Plot | Heatmap, path: Path, style: str) -> bytes:
    """In the format that the path's suffix names."""
    check_plot_path(path)
    if path.suffix.lower() == ".txt":
        return plot_text(plot, style).encode()
    from tuiexp.render.figures import figure_bytes

    return figure_bytes(plot, path.suffix.lower()[1:])


def require_free(path: Path, *, overwrite: bool = False) -> None:
    """Refuse a path that `save` would refuse. Check each of several files before saving any."""
    with writing(path):
        real = path.resolve()
        if is_own_name(real.name) and is_run(real.parent):
            raise input_error(str(path), "this is part of a run", "Choose another name.")
        if os.path.lexists(path) and not overwrite:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))


def save(path: Path, data: bytes, *, overwrite: bool = False) -> None:
    require_free(path, overwrite=overwrite)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if overwrite and path.is_file():
            replace_file(path, data)  # so that a full disk leaves the old one whole
            return
        with path.open("wb" if overwrite else "xb") as file:
            file.write(data)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            remedy = f"Choose another name, or replace it with {option('force')}."
            raise input_error(str(path), "this exists already", remedy) from None
        remedy = "Choose a place that you can write to."
        raise file_error(path, "written", error, remedy) from None


def free_path(path: Path) -> Path:
    """This path or, if it is taken, the first of NAME-2, NAME-3, ... that is not."""
    found, number = path, 1
    while os.path.lexists(found):
        number += 1
        found = path.with_stem(f"{path.stem}-{number}")
    return found
