"""Messages between a worker and its supervisor, which may run different versions of Python.

They hold plain values and the harness's own classes. A `pathlib.Path` is not among those, because
its pickled form differs between versions.
"""

import os
import pickle
import struct
from typing import Any

_PROTOCOL = 5
_LENGTH = struct.Struct("=Q")


class Channel:
    """One end of a socket. Unlike `multiprocessing.connection`, it costs nothing to import."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def send(self, message: object) -> None:
        data = pickle.dumps(message, _PROTOCOL)
        unsent = memoryview(_LENGTH.pack(len(data)) + data)
        while unsent:
            unsent = unsent[os.write(self.descriptor, unsent) :]

    def receive(self) -> Any:
        """The next message. Raises EOFError if the other end has closed."""
        return pickle.loads(self._read(*_LENGTH.unpack(self._read(_LENGTH.size))))

    def close(self) -> None:
        os.close(self.descriptor)

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        unread = memoryview(data)
        while unread:
            if not (count := os.readv(self.descriptor, [unread])):
                raise EOFError
            unread = unread[count:]
        return data


def channel_pair() -> tuple[Channel, Channel]:
    import _socket

    first, second = _socket.socketpair()
    return Channel(first.detach()), Channel(second.detach())
