"""A list with a cursor that shows in any terminal."""

from textual.style import Style
from textual.widgets import OptionList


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
