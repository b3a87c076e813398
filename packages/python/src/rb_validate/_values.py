"""Turns what users pass into what a message can hold: plain data, and arrays of float32 or float64."""

import math
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput

_DEEPEST = 20


def plain(value: Any, place: str, depth: int = 0) -> Any:
    """`place` names the value in messages. An array that needs no conversion is not copied."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return _number(float(value))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, (slice, range)) and value.step in (None, 1):
        return ":".join("" if end is None else str(end) for end in (value.start, value.stop))
    if depth > _DEEPEST:
        raise BadInput(f"{place.split('.')[0]} contains itself, or is nested more than {_DEEPEST} deep.")
    # One of SciPy's sparse formats is also a dict.
    if hasattr(value, "tocsr"):
        return _scipy_matrix(value.tocsr(), place)
    if isinstance(value, Mapping):
        return {str(key): plain(item, f"{place}.{key}", depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item, f"{place}.{i}", depth + 1) for i, item in enumerate(value)]
    if hasattr(value, "detach") and hasattr(value, "layout"):
        return _tensor(value.detach(), place)
    if hasattr(value, "__array__"):
        return _array(value, place)
    kinds = "a number, a string, a path, an array, a tensor, or a list or dict of these"
    raise BadInput(f"{place} must be {kinds}, but is {value!r:.80}.")


def _number(value: float) -> float | dict[str, str]:
    if math.isfinite(value):
        return value
    return {"$number": "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"}


def _array(value: Any, place: str) -> Any:
    try:
        array = np.asanyarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise BadInput(f"{place} cannot be read as an array: {error}") from error
    if array.ndim == 0 and array.dtype.kind == "b":
        return bool(array)
    floats = _floats(array, place)
    if floats.ndim == 0:
        return _number(float(floats))
    # xarray names its axes.
    names = getattr(value, "dims", None)
    return {"$named": floats, "names": list(map(str, names))} if isinstance(names, tuple) else floats


def _floats(array: NDArray[Any], place: str) -> NDArray[Any]:
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise BadInput(f"{place} must hold real numbers, but holds {array.dtype}.")
    dtype = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    mask = getattr(array, "mask", None)
    if mask is not None:
        # What lies under a mask is no value.
        array = np.where(mask, np.nan, np.asarray(array, dtype))
    return np.asarray(array, dtype, order="C")


def _tensor(tensor: Any, place: str) -> Any:
    try:
        tensor = tensor.cpu()
        # NumPy has neither bfloat16 nor float8, and float32 holds both exactly.
        if tensor.is_floating_point() and tensor.element_size() < 4:
            tensor = tensor.float()
        if "sparse" not in str(tensor.layout):
            return _array(tensor.numpy(force=True), place)
        rows = tensor.to_sparse_csr()
    except (TypeError, RuntimeError) as error:
        raise BadInput(f"{place} cannot be read as an array: {error}") from error
    return _matrix(rows.shape, rows.crow_indices(), rows.col_indices(), rows.values(), place)


def _scipy_matrix(rows: Any, place: str) -> dict[str, Any]:
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return _matrix(rows.shape, rows.indptr, rows.indices, rows.data, place)


def _matrix(shape: Any, starts: Any, columns: Any, values: Any, place: str) -> dict[str, Any]:
    parts = {"rowStart": starts, "columns": columns, "values": values}
    return {"$sparse": {"shape": list(shape), **{name: _array(part, place) for name, part in parts.items()}}}
