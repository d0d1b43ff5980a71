"""Pixels of any type, size and mode, brought to a bank's working shape and back."""

import numpy as np
from PIL import Image

from memory_service.errors import Unusable

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def to_unit(pixels: np.ndarray) -> np.ndarray:
    """float32 with black at 0 and white at 1."""
    if pixels.dtype.kind in "bf":
        with np.errstate(over="ignore"):
            return pixels.astype(np.float32)
    span = np.iinfo(native_type(pixels.dtype))
    unit = pixels.astype(np.float32)
    if span.min:
        unit -= span.min
    unit /= span.max - span.min
    return unit


def from_unit(unit: np.ndarray, dtype: np.dtype | type) -> np.ndarray:
    """Values from 0 to 1 in the units of pixels of that type."""
    dtype = native_type(np.dtype(dtype))
    if dtype.kind in "bf":
        return unit.astype(np.float32 if dtype.kind == "b" else dtype)
    span = np.iinfo(dtype)
    return np.rint(unit.astype(np.float64) * (span.max - span.min) + span.min).astype(dtype)


def native_type(dtype: np.dtype) -> np.dtype:
    """The type whose range pixels span. Wide integers come of lists and sums of 8-bit pixels."""
    wide = dtype.kind in "iu" and dtype.itemsize >= 4 and dtype.name != "uint32"
    return np.dtype(np.uint8) if wide else dtype


def white_of(dtype: np.dtype) -> float:
    """The width of the range from black to white."""
    if dtype.kind in "bf":
        return 1
    span = np.iinfo(native_type(dtype))
    return span.max - span.min


def displayable(pixels: np.ndarray) -> np.ndarray:
    """The pixels in a type that PNG can hold."""
    if pixels.ndim == 3 and pixels.shape[2] > 4:
        raise Unusable(f"has {pixels.shape[2]} channels, which PNG cannot hold; ask for npy")
    return compact(to_unit(pixels), pixels.dtype)


def compact(unit: np.ndarray, source: np.dtype) -> np.ndarray:
    """8 bits a value for pixels that had no more, and 16 for the others."""
    return from_unit(unit.clip(0, 1), np.uint8 if native_type(source).itemsize == 1 else np.uint16)


def with_channels(unit: np.ndarray, channels: int) -> np.ndarray:
    """(H, W, C) values as grey, grey and alpha, RGB or RGBA. Dropped alpha shows white paper."""
    given = unit.shape[2]
    if given == channels:
        return unit
    if max(given, channels) > 4:
        raise Unusable(
            f"has {given} channels, but the bank's images have {channels}; "
            f"give (height, width, {channels})"
        )
    colour, alpha = (unit[..., :-1], unit[..., -1:]) if given % 2 == 0 else (unit, None)
    if channels <= 2 and given > 2:
        colour = colour @ _LUMA[:, None]
    elif channels > 2 and given <= 2:
        colour = colour.repeat(3, axis=2)
    if channels % 2 == 0:
        return np.dstack([colour, np.ones_like(colour[..., :1]) if alpha is None else alpha])
    return colour if alpha is None else colour * alpha + (1 - alpha)


def stretched(unit: np.ndarray, height: int, width: int) -> np.ndarray:
    """(H, W, C) float32 at another size, smoothed against aliasing."""
    if unit.shape[:2] == (height, width):
        return unit
    planes = (Image.fromarray(np.ascontiguousarray(plane)) for plane in unit.transpose(2, 0, 1))
    resized = (plane.resize((width, height), Image.Resampling.BILINEAR) for plane in planes)
    return np.dstack([np.asarray(plane) for plane in resized])


def conformed(
    unit: np.ndarray, known: np.ndarray | None, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """(H, W, C) values, and which of them are known, at the working shape."""
    height, width, channels = shape
    if known is None:
        return stretched(with_channels(unit, channels), height, width), np.ones(shape, bool)
    if unit.shape[2] != channels:
        known = np.asarray(known.all(axis=2, keepdims=True))
    # Each new value is the average of the known ones that it covers.
    sums = stretched(with_channels(unit, channels) * known, height, width)
    cover = np.broadcast_to(stretched(known.astype(np.float32), height, width), shape)
    averages = np.divide(sums, cover, out=np.zeros_like(sums), where=cover > 0)
    return averages, cover >= cover.max() / 2
