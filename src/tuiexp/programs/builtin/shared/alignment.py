"""Arrays that start on a cache line, so that no vector straddles two."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

LINE = 64


def aligned(shape: tuple[int, ...], kind: type[np.generic]) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.zeros(size + LINE, np.uint8)
    start = -room.ctypes.data % LINE
    return room[start : start + size].view(kind).reshape(shape)
