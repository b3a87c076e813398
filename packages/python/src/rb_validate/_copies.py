"""Copies of the arrays in a request. A training loop sends the same sizes again and again, and fresh memory for each
would cost several times as much as the copying."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Smaller arrays are not worth it, and larger ones should not stay in an idle process.
_LEAST_BYTES, _MOST_BYTES = 1 << 16, 1 << 26

# Those of one request. Taking from a deque and adding to it are safe on any thread, and in `__del__`.
_spare: deque[list[NDArray[Any]]] = deque(maxlen=1)


class Copies:
    """Its arrays are good for as long as it lasts."""

    def __init__(self) -> None:
        self._arrays: list[NDArray[Any]] = []

    def of(self, value: Any) -> Any:
        """The same plain data, with arrays that the caller can no longer change."""
        try:
            spare = _spare.pop()
        except IndexError:
            spare = []
        return self._copy(value, spare)

    def _copy(self, value: Any, spare: list[NDArray[Any]]) -> Any:
        if isinstance(value, dict):
            return {key: self._copy(item, spare) for key, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, spare) for item in value]
        if not isinstance(value, np.ndarray):
            return value
        if value.nbytes < _LEAST_BYTES:
            return value.copy()
        fits = spare and (spare[0].shape, spare[0].dtype) == (value.shape, value.dtype)
        self._arrays.append(spare.pop(0) if fits else np.empty_like(value))
        self._arrays[-1][...] = value
        return self._arrays[-1]

    def __reduce__(self) -> tuple[type["Copies"], tuple[()]]:
        """The arrays of a pickled request may be read-only, so they are never used again."""
        return Copies, ()

    def __del__(self) -> None:
        if 0 < sum(array.nbytes for array in self._arrays) <= _MOST_BYTES:
            _spare.append(self._arrays)
