"""Writes to a pipe. Linux can lend it an array's pages, which is several times as fast as copying them in."""

import ctypes
import sys
from typing import IO

import numpy as np

_WORTH_LENDING = 1 << 16
_Span = ctypes.c_size_t * 2  # struct iovec
_vmsplice = getattr(ctypes.CDLL(None), "vmsplice", None) if sys.platform == "linux" else None
if _vmsplice:
    _vmsplice.argtypes = [ctypes.c_int, _Span, ctypes.c_size_t, ctypes.c_uint]
    _vmsplice.restype = ctypes.c_ssize_t


def write(pipe: IO[bytes], piece: memoryview) -> None:
    """The piece must stay as it is until the other end has read it."""
    while piece:
        lent = 0
        if _vmsplice and len(piece) >= _WORTH_LENDING:
            lent = _vmsplice(pipe.fileno(), _Span(np.frombuffer(piece, np.uint8).ctypes.data, len(piece)), 1, 0)
        # A plain write gets past what the system refuses to lend, or raises the error.
        piece = piece[lent if lent > 0 else pipe.write(piece) :]
