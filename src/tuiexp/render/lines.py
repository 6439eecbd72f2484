"""Fitting users' text into lines of a given width."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tuiexp.render.look import Look
from tuiexp.text import plain


def clipped(text: str, width: int, look: Look) -> str:
    """Safe to print, and at most `width` cells wide. Long names differ at either end."""
    text = plain(text)
    if cell_len(text) <= width:
        return text
    if width < 2:
        return set_cell_size(text, max(width, 0))
    kept = (width - 1) // 3
    tail = set_cell_size(text[::-1], kept)[::-1]
    return set_cell_size(text, width - 1 - kept) + look.glyphs.ellipsis + tail


def padded(text: str, width: int, *, right: bool = False) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap


def rule(title: str, width: int, look: Look, aside: Text | None = None) -> Text:
    """A line across, with a title at its left and, if given, `aside` at its right."""
    dash = look.glyphs.across
    line = Text()
    line.append(dash * 2, look.faint)
    if title:
        title = plain(title)
        if cell_len(title) > width - 5:
            title = set_cell_size(title, max(width - 6, 0)) + look.glyphs.ellipsis
        line.append(f" {title} ", "bold")
    tail = Text.assemble(" ", aside, " ", (dash * 2, look.faint)) if aside else Text()
    line.append(dash * (width - line.cell_len - tail.cell_len), look.faint)
    line.append(tail)
    line.truncate(width)
    return line


def has_room(title: str, aside: Text, width: int) -> bool:
    """Whether `rule` can hold both."""
    return cell_len(plain(title)) + aside.cell_len + 9 <= width
