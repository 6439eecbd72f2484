"""A list with a cursor that shows in any terminal."""

from collections.abc import Callable

from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widgets import OptionList


class MenuLine(Visual):
    """An option's line. It is laid out only when it comes into view, at the width it has then."""

    def __init__(self, at_width: Callable[[int], Content]) -> None:
        self._at_width = at_width

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return 1

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return self._at_width(width).render_strips(width, height, style, options)


class Menu(OptionList):
    """An option list without a border, whose cursor shows without colours too."""

    DEFAULT_CSS = """
    Menu, Menu:focus {
        border: none; padding: 0; background: transparent; background-tint: transparent;
        text-wrap: nowrap; text-overflow: ellipsis;
        & > .option-list--option-disabled { color: $muted; }
        & > .option-list--option-highlighted {
            color: $block-cursor-foreground; background: $block-cursor-background;
            text-style: $block-cursor-text-style;
        }
    }
    """

    def action_page_down(self, direction: int = 1) -> None:
        """Move a page. Textual's own method crashes in a window too small to show the list."""
        self.highlighted = (self.highlighted or 0) + direction * self.size.height

    def action_page_up(self) -> None:
        self.action_page_down(-1)

    def get_visual_style(self, *component_classes: str, partial: bool = False) -> Style:
        """Textual drops reverse video here, and without colours it is all that marks the cursor."""
        style = super().get_visual_style(*component_classes, partial=partial)
        if any(self.get_component_styles(name).text_style.reverse for name in component_classes):
            return style + Style(reverse=True)
        return style
