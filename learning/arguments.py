"""Checks of the arrays and counts that users pass."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from learning.errors import LearningError, look_up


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


def bipolar(name: str, given: ArrayLike, neurons: int, batch: bool = True) -> np.ndarray:
    """float32 states of -1 and 1, which may also be given as False and True."""
    signs = numbers(name, given, np.float32)
    if signs.ndim > 1 + batch or signs.shape[-1] != neurons:
        shapes = f"({neurons},)" + f" or (C, {neurons})" * batch
        raise LearningError(f"the {name} cannot have shape {signs.shape}; give {shapes}")
    if np.asarray(given).dtype == bool:
        return 2 * signs - 1
    if not np.all(np.abs(signs) == 1):
        raise LearningError(
            f"the {name} may hold only -1 and 1; for bits or scores x, give x > 0.5"
        )
    return signs


def visiting_order(order: str | ArrayLike, seed: int, neurons: int) -> np.ndarray | int | None:
    """An order as `Dynamics` takes it."""
    if isinstance(order, str):
        return look_up("order", order, {"index": None, "random": whole("seed", seed)})
    visits = numbers("neurons of the order", order)
    if visits.ndim != 1 or not np.array_equal(np.sort(visits), np.arange(neurons)):
        raise LearningError(f"the order must list each of 0 to {neurons - 1} once")
    return visits.astype(np.int64)
