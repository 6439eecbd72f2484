"""Reading a terminal that may send stray bytes, or vanish."""

import asyncio
import codecs
import os
import re
import select
import signal
from concurrent.futures import wait
from contextlib import suppress
from typing import NoReturn

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message_pump import MessagePump

_OLD_MOUSE = re.compile(rb"\x1b\[M...", re.DOTALL)
"""A mouse report of the kind that tmux may send after reattaching. Its bytes look like keys."""


def hang_up() -> NoReturn:
    """End at once, since an orderly exit would block on writing to a terminal that is gone.

    Nothing is lost: runs are other processes, and the form writes its draft at every edit.
    """
    os._exit(128 + signal.SIGHUP)


async def _caught_up(node: MessagePump) -> None:
    """Wait until it has handled the messages that it holds now."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        while node.is_running and not reached.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(reached.wait(), 0.02)


class RobustDriver(LinuxDriver):
    """A terminal driver that survives bytes that aren't UTF-8, and the end of its input.

    Textual's own crashes on the first, and spins on the second.
    """

    _in_field = False

    def run_input_thread(self) -> None:
        parser = XTermParser()
        typing = False  # letters that go into a field can't move the focus, so they needn't wait
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], 0.05)[0] and (text := decode(self._read())):
                for event in parser.feed(text):
                    if isinstance(event, events.Key | events.Paste):
                        letter = isinstance(event, events.Key) and event.is_printable
                        if not (letter and typing):
                            self._wait_for_earlier_keys()
                            typing = letter and self._in_field
                    else:
                        typing = False
                    self.process_message(event)
            for event in parser.tick():
                typing = False
                self.process_message(event)

    def _wait_for_earlier_keys(self) -> None:
        """Keys that come in a burst, as over a slow link, must act as if typed one by one.

        Otherwise the letters after an Enter would reach the screen, as commands, before the
        field that the Enter opens.
        """
        settled = asyncio.run_coroutine_threadsafe(self._settle(), self._loop)
        while not (wait([settled], 0.05).done or self.exit_event.is_set()):
            pass

    async def _settle(self) -> None:
        from textual.widgets import Input

        app = self._app
        for _ in range(3):
            await _caught_up(app)
            for node in (app.focused or app.screen).ancestors_with_self if app.screen_stack else ():
                await _caught_up(node)
        self._in_field = bool(app.screen_stack) and isinstance(app.focused, Input)

    def _read(self) -> bytes:
        try:
            return _OLD_MOUSE.sub(b"", os.read(self.fileno, 4096) or hang_up())
        except OSError:
            hang_up()
