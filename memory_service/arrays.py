"""Arrays as users give them, as npy files, and as the typed bytes that are stored."""

import io
import math
from numbers import Real
from typing import Any

import numpy as np

from memory_service.errors import Unusable

NPY_MAGIC = b"\x93NUMPY"


def as_numbers(given: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Real numbers in their own type, and where they are missing (NaN, None or masked), if so."""
    try:
        values = np.asarray(given)
    except ValueError:
        raise Unusable("has rows of different lengths; give a regular array") from None
    missing = np.ma.getmaskarray(given) if np.ma.is_masked(given) else None
    if values.dtype == object:
        values, missing = _without_nones(values)
    if values.dtype.kind not in "biuf" or values.itemsize > 8:
        what = "text" if values.dtype.kind in "SU" else f"{values.dtype} values"
        raise Unusable(f"holds {what}; give real numbers")
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        if np.isinf(values).any():
            raise Unusable("holds infinity; replace it with a finite number")
        missing = np.isnan(values) if missing is None else missing | np.isnan(values)
    return values, missing


def _without_nones(objects: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Fill None with 0 rather than NaN, so that whole numbers stay whole."""
    items = objects.ravel().tolist()
    for item in items:
        if not (item is None or isinstance(item, Real)):
            raise Unusable(f"holds {item!r:.40}; give real numbers")
    values = np.array([item or 0 for item in items]).reshape(objects.shape)
    if values.dtype == object:  # integers past 64 bits
        try:
            values = values.astype(np.float64)
        except OverflowError:
            raise Unusable("holds a number too large for float64; scale it down") from None
    missing = np.array([item is None for item in items], bool).reshape(objects.shape)
    return values, missing if missing.any() else None


def from_npy(data: bytes) -> np.ndarray:
    """A view of an npy file's array. Its header cannot make this allocate or unpickle."""
    file = io.BytesIO(data)
    try:
        first = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
        shape, fortran, dtype = read(file)
        values = np.frombuffer(data, dtype, math.prod(shape), file.tell())
        return values.reshape(shape, order="F" if fortran else "C")
    except Exception as error:  # the header is parsed as Python, and can fail in many ways
        raise Unusable(
            f"is not an npy file of numbers ({error}); save it again with numpy.save"
        ) from None


def to_npy(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, values, allow_pickle=False)
    return file.getvalue()


def pack(values: np.ndarray) -> tuple[str, bytes]:
    """A format such as "array/1 <f4 28x28", and the little-endian bytes in row order."""
    dtype = values.dtype.newbyteorder("<")
    shape = "x".join(map(str, values.shape))
    return f"array/1 {dtype.str} {shape}", values.astype(dtype, copy=False).tobytes()


def is_packed(format: str) -> bool:
    return format.startswith("array/1 ")


def dtype_of(format: str) -> np.dtype:
    return np.dtype(format.split()[1])


def unpack(format: str, data: bytes) -> np.ndarray:
    """A read-only stack of the arrays whose packed bytes follow each other in `data`."""
    _, dtype, shape = format.split()
    return np.frombuffer(data, dtype).reshape(-1, *map(int, shape.split("x")))
