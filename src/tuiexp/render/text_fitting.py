"""Fitting users' text into lines of a given width."""

import re
from collections.abc import Callable, Iterable, Sequence
from os.path import commonprefix
from pathlib import PurePosixPath

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tuiexp.render.style import DrawingStyle
from tuiexp.text import printable

_AFFIX = 4
"""Names that begin, or end, with the same so many characters are of one family."""


def clipped(text: str, width: int, drawing: DrawingStyle) -> str:
    """Printable text of at most `width` cells. It keeps both ends, where long names differ."""
    text = printable(text)
    if cell_len(text) <= width:
        return text
    if width < 2:
        return set_cell_size(text, max(width, 0))
    last_word = len(text) - text.rfind(" ")
    kept = last_word if last_word <= width // 2 else (width - 1) // 3
    tail = set_cell_size(text[::-1], kept)[::-1]
    return set_cell_size(text, width - 1 - kept) + drawing.glyphs.ellipsis + tail


def name_shortener(names: Iterable[str], drawing: DrawingStyle) -> Callable[[str, int], str]:
    """Like `clipped`, but a name first loses the words that it shares with its whole family."""
    known = set(names)
    heads = _first_words(known)
    # Words after a space, such as "faster", are what a phrase says about a name.
    tails = _first_words({name[::-1] for name in known if " " not in name})

    def shorten(name: str, width: int) -> str:
        head, tail = heads.get(name[:_AFFIX], ""), tails.get(name[::-1][:_AFFIX], "")[::-1]
        if cell_len(printable(name)) > width and len(head) > 1 and name.startswith(head):
            name = drawing.glyphs.ellipsis + name[min(len(head), len(name) - width // 3) :]
        if cell_len(printable(name)) > width and len(tail) > 1 and name.endswith(tail):
            name = name.removesuffix(tail) + drawing.glyphs.ellipsis
        return clipped(name, width, drawing)

    return shorten


def short_paths(names: Sequence[str], width: int) -> Sequence[str]:
    """Paths that are too long, without the folder and the suffix that they all have.

    If that is not enough, they lose their folders, unless two would then look alike.
    """
    paths = [PurePosixPath(name) for name in names]
    if not all(
        "/" in name and " " not in name and path.name
        for name, path in zip(names, paths, strict=True)
    ):
        return names
    suffix = paths[0].suffix if len({path.suffix for path in paths}) == 1 else ""
    shared = commonprefix(list(names)).rfind("/") + 1  # noqa: RUF071
    for shorter in (
        [name[shared:].removesuffix(suffix) for name in names],
        [path.name.removesuffix(suffix) for path in paths],
    ):
        if max(map(cell_len, names)) > width and len(set(shorter)) == len(names):
            names = shorter
    return names


def _first_words(names: set[str]) -> dict[str, str]:
    """For each family of several names, the whole words that they all begin with."""
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(name[:_AFFIX], []).append(name)
    return {
        start: found[0]
        for start, family in families.items()
        if len(family) > 1 and (found := re.match(r".*[\W_]", commonprefix(family)))  # noqa: RUF071
    }


def padded(text: str, width: int, *, right: bool = False) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap


def rule(title: str, width: int, drawing: DrawingStyle, aside: Text | None = None) -> Text:
    """A line across, with a title at its left and, if given, `aside` at its right."""
    dash = drawing.glyphs.across
    line = Text()
    line.append(dash * 2, drawing.faint)
    if title:
        title = printable(title)
        if cell_len(title) > width - 5:
            title = set_cell_size(title, max(width - 6, 0)) + drawing.glyphs.ellipsis
        line.append(f" {title} ", "bold")
    tail = Text.assemble(" ", aside, " ", (dash * 2, drawing.faint)) if aside else Text()
    line.append(dash * (width - line.cell_len - tail.cell_len), drawing.faint)
    line.append(tail)
    line.truncate(width)
    return line


def has_room(title: str, aside: Text, width: int) -> bool:
    """Whether `rule` can hold both."""
    return cell_len(printable(title)) + aside.cell_len + 9 <= width
