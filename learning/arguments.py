"""Checks of the arrays and counts that users pass."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from learning.errors import LearningError


def numbers(name: str, given: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A contiguous array of finite floats."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise LearningError(f"the {name} are ragged; give rows of one length") from None
    if array.dtype.kind not in "biuf":
        raise LearningError(
            f"the {name} are of type {array.dtype}; give real components along the last axis"
        )
    if not array.size:
        raise LearningError(f"the {name} are empty (shape {array.shape}); give at least one")
    if dtype is None:
        dtype = np.float32 if array.dtype == np.float32 else np.float64
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, dtype)
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        raise LearningError(
            f"the {name} hold NaN, infinity or a number too large for {array.dtype}; "
            "give finite numbers"
        )
    return array


def whole(name: str, given: object, least: int = 0) -> int:
    if not isinstance(given, int | np.integer) or given < least:
        raise LearningError(f"{name} must be a whole number from {least} up, not {given!r}")
    return int(given)
