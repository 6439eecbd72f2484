"""The interface without a terminal, driven through Textual's Pilot."""

import asyncio
import re
import time
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from textual import events
from textual.keys import _character_to_key, key_to_character

from tuiexp.tui.app import Workbench


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def document(self):
        return self.app.screen.draft.document

    async def press(self, *keys):
        """Pilot's own method sleeps after each key until every thread is idle."""
        for key in keys:
            character = " " if key == "space" else key_to_character(key)
            self.app.post_message(
                events.Key(_character_to_key(key) if len(key) == 1 else key, character)
            )
            for _ in range(4):
                await self.pilot.pause(0)

    async def enter(self, text):
        """Type into the line that is open, and accept it."""
        await self.until(lambda: hasattr(self.app.focused, "value"))
        self.app.post_message(events.Paste(text))
        await self.until(lambda: self.app.focused.value.endswith(text))
        await self.pilot.pause(0)
        await self.press("enter")

    async def go_to(self, label):
        await self.press("slash")
        await self.enter(label)
        await self.see(f"─ {label} ─")

    async def fill(self, label, text):
        await self.go_to(label)
        await self.enter(text)

    async def click(self, text):
        rows = (await self.see(text)).splitlines()
        y, row = next((y, row) for y, row in enumerate(rows) if text in row)
        await self.pilot.hover(offset=(row.index(text), y))
        await self.pilot.click(offset=(row.index(text), y))

    async def see(self, *texts, gone=None):
        """The screen, once it shows these texts, which may be wrapped, and doesn't show `gone`."""

        def shown():
            words = re.sub(r"[\s│▁-▇]+", " ", self.text)
            return all(text in words for text in texts) and not (gone and gone in words)

        await self.until(shown)
        return self.text

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert not self.app.return_code, "the interface crashed"
            assert time.monotonic() < deadline, f"it never happened:\n{self.text}"
            await asyncio.sleep(0.02)


@asynccontextmanager
async def opened(design=None, size=(80, 24)):
    """The start screen, a design file, or the form of this TOML, saved as study.toml."""
    if isinstance(design, str):
        Path("study.toml").write_bytes(design.encode())
        design = Path("study.toml")
    app = Workbench(design)
    app.suspend, app.plot_style = nullcontext, "braille"
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause(0)
        yield User(pilot)
