"""The messages on the engine's pipes. The format is described in apps/validate/src/bridge/messages.ts."""

import json
import struct
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from . import _pipe
from ._errors import EngineError

_MARK = b"rb\0\0"
_PREFIX = struct.Struct("=4sI")


def encode(body: Any, describe: Callable[[Any], Any]) -> list[memoryview]:
    """`describe` gives the plain form of any object that is no array."""
    arrays: list[NDArray[Any]] = []

    def stand_in(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return describe(value)
        arrays.append(value)
        return {"$array": value.dtype.name, "shape": value.shape}

    text = json.dumps(body, default=stand_in).encode()
    return [memoryview(_PREFIX.pack(_MARK, len(text)) + text), *map(_bytes_of, arrays)]


def send(pipe: IO[bytes], pieces: list[memoryview]) -> None:
    """Keep the pieces until the reply has come."""
    for piece in pieces:
        _pipe.write(pipe, piece)


def receive(pipe: Any) -> Any:
    """Raises EOFError if the pipe closes first."""
    prefix = _read(pipe, _PREFIX.size)
    mark, length = _PREFIX.unpack(prefix)
    if mark != _MARK:
        raise EngineError(f"Something in the engine's process wrote {bytes(prefix)!r} to its standard output.")
    arrays: list[NDArray[Any]] = []

    def revive(value: dict[str, Any]) -> Any:
        if "$array" not in value:
            return value
        arrays.append(np.empty(value["shape"], value["$array"]))
        return arrays[-1]

    body = json.loads(_read(pipe, length), object_hook=revive)
    for array in arrays:
        _fill(pipe, _bytes_of(array))
    return body


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _read(pipe: Any, length: int) -> bytearray:
    content = bytearray(length)
    _fill(pipe, memoryview(content))
    return content


def _fill(pipe: Any, space: memoryview) -> None:
    while space:
        count = pipe.readinto(space)
        if not count:
            raise EOFError
        space = space[count:]
