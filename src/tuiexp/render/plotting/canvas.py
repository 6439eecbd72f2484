"""A grid of styled characters, addressed along a plot's x axis and up its y axis."""

from itertools import groupby

from rich.text import Text

from tuiexp.render.plotting.plotext_adapter import dot_cells, line_cells
from tuiexp.render.style import DrawingStyle
from tuiexp.stats.estimate import Floats

_BRAILLE = range(0x2800, 0x2900)


class Canvas:
    """The cells of a plot. If it is `sideways`, x runs down the rows and y along the columns."""

    def __init__(
        self, width: int, height: int, drawing: DrawingStyle, *, sideways: bool = False
    ) -> None:
        self.width, self.height, self.drawing, self.sideways = width, height, drawing, sideways
        self.x_cells, self.y_cells = (height, width) if sideways else (width, height)
        self._cells = [[(" ", "")] * width for _ in range(height)]

    def put(self, x: int, y: int, character: str, style: str) -> None:
        if 0 <= x < self.x_cells and 0 <= y < self.y_cells and character != " ":
            row, column = (x, y) if self.sideways else (self.height - 1 - y, x)
            self._cells[row][column] = character, style

    def fill(self, x: int, low: int, high: int, character: str, style: str) -> None:
        """Fill the cells at x from y = low to y = high."""
        for y in range(max(low, 0), min(high + 1, self.y_cells)):
            self.put(x, y, character, style)

    def trace(self, x: Floats, y: Floats, style: str, *, joined: bool = True) -> None:
        """A line or a cloud of dots, at the finest grain that the style has."""
        across, up = (y, self.height - x) if self.sideways else (x, y)
        draw = line_cells if joined else dot_cells
        rows = draw(across, up, self.width, self.height, self.drawing.glyphs.stroke)
        for cells, row in zip(self._cells, rows, strict=False):
            for column, character in enumerate(row[: self.width]):
                if character not in " \u2800":
                    new, old = ord(character), ord(cells[column][0])
                    both = new in _BRAILLE and old in _BRAILLE
                    cells[column] = chr(new | old) if both else character, style

    def rows(self) -> list[Text]:
        return [
            Text.assemble(
                *(
                    ("".join(character for character, _ in cells), style)
                    for style, cells in groupby(row, key=lambda cell: cell[1])
                )
            )
            for row in self._cells
        ]
