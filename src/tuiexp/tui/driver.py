"""Reading a terminal that may send stray bytes, or vanish."""

import codecs
import os
import select
import signal
from typing import NoReturn

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver


def hang_up() -> NoReturn:
    """End at once, since an orderly exit would block on writing to a terminal that is gone.

    Nothing is lost: runs are other processes, and the form writes its draft at every edit.
    """
    os._exit(128 + signal.SIGHUP)


class SturdyDriver(LinuxDriver):
    """Textual's own reader crashes on a byte that isn't UTF-8, and spins once input has ended."""

    def run_input_thread(self) -> None:
        parser = XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], 0.05)[0] and (text := decode(self._read())):
                for event in parser.feed(text):
                    self.process_message(event)
            for event in parser.tick():
                self.process_message(event)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096) or hang_up()
        except OSError:
            hang_up()
