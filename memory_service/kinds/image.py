"""Image banks: any size and mode is stretched to the working shape."""

from functools import reduce
from typing import Any

import numpy as np

from learning import Layout
from memory_service import pixels
from memory_service.errors import Unusable
from memory_service.kinds.kind import Cue, Given, Kind, Scale, read

_DEFAULT_SIDE = 128
#: More channels than any sensor has: such an array is a stack, or has its channels first.
_MOST_CHANNELS = 512
#: How near black or white paint stays through JPEG.
_BLANK = 0.02


class ImageKind(Kind):
    def read(self, item: Any) -> Given:
        given = read(item)
        values = given.values
        if values.ndim not in (2, 3) or not values.size or values[0, 0].size > _MOST_CHANNELS:
            raise Unusable(
                f"has shape {values.shape}, which is not an image's; "
                "give (height, width) or (height, width, channels)"
            )
        if (
            isinstance(item, list)
            and values.dtype.kind == "i"
            and 0 <= values.min() <= values.max() < 256
        ):
            return given._replace(values=values.astype(np.uint8))
        return given

    def shape_for(self, first: Given) -> tuple[int, ...]:
        height, width, channels = np.atleast_3d(first.values).shape
        own = (height, width) if max(height, width) <= _DEFAULT_SIDE else (_DEFAULT_SIDE,) * 2
        return *(self.settings.shape or own), channels

    def is_single(self, array: np.ndarray) -> bool:
        if array.ndim == 3 and array.shape[1:] != self.settings.public_shape:
            return array.shape[2] <= 4 < array.shape[1] or array.shape == self.settings.shape
        return array.ndim == 2

    def scale(self, working: np.ndarray) -> Scale:
        return _PixelScale(working, self._shape)

    def stack(self, parts: list[np.ndarray]) -> list[np.ndarray]:
        if all(part.dtype == np.uint8 for part in parts):
            return parts
        return [part * np.uint16(257) if part.dtype == np.uint8 else part for part in parts]

    @property
    def _shape(self) -> tuple[int, ...]:
        assert self.settings.shape
        return self.settings.shape

    def _working(self, values: np.ndarray) -> np.ndarray:
        unit = pixels.to_unit(np.atleast_3d(values))
        if unit.min() < -0.25 or unit.max() > 1.25:  # resampling and sharpening overshoot a little
            raise _out_of_range(values)
        return pixels.compact(pixels.conformed(unit, None, self._shape)[0], values.dtype).ravel()

    def _cue(self, values: np.ndarray, known: np.ndarray | None) -> Cue:
        unit = pixels.to_unit(np.atleast_3d(values))
        # Noise may carry a cue outside the range; only other units carry it this far.
        if np.abs(unit.clip(-100, 100)).mean() > 2:
            raise _out_of_range(values)
        known = None if known is None else np.atleast_3d(known)
        cue = self._conformed(unit.clip(-2, 3, out=unit), known, values.dtype)
        # Black and white may be dead pixels or paint. Found before stretching would blur them.
        colours = unit[..., :3] if unit.shape[2] == 4 else unit
        lightest, darkest = (
            reduce(f, colours.transpose(2, 0, 1)) for f in (np.maximum, np.minimum)
        )
        rest = ((lightest > _BLANK) & (darkest < 1 - _BLANK))[..., None]
        rest = rest if known is None else rest & known
        if 0.25 <= rest.mean() / (1 if known is None else known.mean()) < 0.995:
            return cue._replace(second=self._conformed(unit, rest, values.dtype))
        return cue

    def _conformed(self, unit: np.ndarray, known: np.ndarray | None, dtype: np.dtype) -> Cue:
        values, trusted = pixels.conformed(unit, known, self._shape)
        if values is not unit or dtype.kind == "f":
            # Rounded as a stored copy is, so that an exact copy differs from it by nothing.
            inside = (values >= 0) & (values <= 1)
            values = np.where(inside, pixels.to_unit(pixels.compact(values, dtype)), values)
        return Cue(values.ravel(), trusted.ravel(), dtype)

    def _mask(self, mask: Given, cue: np.ndarray) -> np.ndarray:
        trusted = np.nan_to_num(mask.values) != 0
        if mask.file:  # painted: white is trusted, whatever the mode
            trusted = pixels.with_channels(pixels.to_unit(np.atleast_3d(mask.values)), 1)[..., 0]
            trusted = trusted > trusted.max() / 2
        if trusted.shape not in (cue.shape, cue.shape[:2], (*cue.shape[:2], 1)):
            raise Unusable(f"is of shape {trusted.shape}; give one of the image's, {cue.shape[:2]}")
        return np.broadcast_to(np.atleast_3d(trusted), np.atleast_3d(cue).shape).reshape(cue.shape)


class _PixelScale:
    def __init__(self, working: np.ndarray, shape: tuple[int, ...]) -> None:
        self.rows = working
        self.layout = Layout(shape)

    def to_unit(self, cue: Cue) -> np.ndarray:
        return cue.values

    def from_unit(self, unit: np.ndarray, cue: Cue) -> np.ndarray:
        state = pixels.from_unit(unit, cue.dtype).reshape(self.layout.shape)
        return state[..., 0] if self.layout.channels == 1 else state


def _out_of_range(values: np.ndarray) -> Unusable:
    span = f"has {values.dtype} values from {values.min():g} to {values.max():g}"
    if values.dtype.kind == "f":
        return Unusable(f"{span}, but float images span 0 to 1; scale them, or give uint8")
    return Unusable(f"{span}, but such images span 0 to 255; give uint16, or floats from 0 to 1")
