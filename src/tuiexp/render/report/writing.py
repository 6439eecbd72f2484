"""Writing a report's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tuiexp.analysis.views import Request
from tuiexp.errors import input_error
from tuiexp.render.export import FIGURE_SUFFIXES, free_path, has_matplotlib, require_free, save
from tuiexp.render.report.exhibits import ImageFolder, inline_image
from tuiexp.render.report.html import html_page
from tuiexp.render.report.text import report_text, title_of
from tuiexp.store.folder import Run


def write_report(
    runs: Sequence[Run],
    path: Path | None,
    views: Mapping[str, Request],
    *,
    figures: bool = True,
    overwrite: bool = False,
) -> Path:
    """Write a report as HTML or Markdown, as its name says, and return its path.

    By default it gets a new name. Markdown's images go in a new folder beside it.
    """
    path = path or free_path((runs[0].path if len(runs) == 1 else Path()) / "report.md")
    if path.suffix.lower() in (*FIGURE_SUFFIXES, ".tex", ".docx"):
        remedy = "End its name in .md or .html. A browser prints the HTML as a PDF."
        raise input_error(str(path), f"a report can't be written as {path.suffix}", remedy)
    require_free(path, overwrite=overwrite)
    figures = figures and has_matplotlib()
    images = ImageFolder(free_path(path.with_name(f"{path.stem.replace('.', '-')}-figures")))
    if path.suffix.lower() in (".html", ".htm"):
        text = report_text(runs, views, inline_image if figures else None)
        text = html_page(title_of(runs), text)
    else:
        text = report_text(runs, views, images if figures else None)
    save(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
    for file, data in images.files.items():
        save(file, data)
    return path
