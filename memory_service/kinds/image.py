"""Image banks: any size and mode is stretched to the working shape."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from learning import Effort, Index, Layout
from memory_service import arrays, pixels
from memory_service.errors import Unusable
from memory_service.kinds import image_readings as readings
from memory_service.kinds.kind import Cue, Given, Kind, Reading, Scale, Step, read

_DEFAULT_SIDE = 128
#: More channels than any sensor has: such an array is a stack, or has its channels first.
_MOST_CHANNELS = 512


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

    def scale(self, working: Sequence[np.ndarray], keys: np.ndarray) -> Scale:
        deep = (key for key, copy in zip(keys, working, strict=True) if copy.dtype != np.uint8)
        return PixelScale(self, next(deep, None))

    @property
    def _shape(self) -> tuple[int, ...]:
        assert self.settings.shape
        return self.settings.shape

    def working(self, values: np.ndarray) -> np.ndarray:
        if values.dtype == np.uint8 and np.atleast_3d(values).shape == self._shape:
            return values.ravel()
        unit = pixels.to_unit(np.atleast_3d(values))
        if unit.min() < -0.25 or unit.max() > 1.25:  # resampling and sharpening overshoot a little
            raise _out_of_range(values)
        return pixels.compact(pixels.conformed(unit, None, self._shape)[0], values.dtype).ravel()

    def distance(self, working: np.ndarray, cue: Cue) -> float:
        values, known = cue.reading[:2]
        return float(np.sum((pixels.to_unit(working) - values) ** 2, where=known is None or known))

    def _reading(self, values: np.ndarray, known: np.ndarray | None) -> Reading:
        unit = pixels.to_unit(np.atleast_3d(values))
        if values.dtype != np.uint8:
            # Noise may carry a cue outside the range; only other units carry it this far.
            if np.abs(unit.clip(-100, 100)).mean() > 2:
                raise _out_of_range(values)
            unit.clip(-2, 3, out=unit)
        return self.conformed(values.dtype, unit, None if known is None else np.atleast_3d(known))

    def conformed(self, dtype: np.dtype, unit: np.ndarray, known: np.ndarray | None) -> Reading:
        values, trusted = pixels.conformed(unit, known, self._shape)
        if values is not unit or dtype.kind == "f":
            # Rounded as a stored copy is, so that an exact copy differs from it by nothing.
            inside = (values >= 0) & (values <= 1)
            values = np.where(inside, pixels.to_unit(pixels.compact(values, dtype)), values)
        return Reading(values.ravel(), None if known is None else trusted.ravel())

    def _mask(self, mask: Given, cue: np.ndarray) -> np.ndarray:
        trusted = np.nan_to_num(mask.values) != 0
        if mask.file:  # painted: white is trusted, whatever the mode
            trusted = pixels.with_channels(pixels.to_unit(np.atleast_3d(mask.values)), 1)[..., 0]
            trusted = trusted > trusted.max() / 2
        if trusted.shape not in (cue.shape, cue.shape[:2], (*cue.shape[:2], 1)):
            raise Unusable(f"is of shape {trusted.shape}; give one of the image's, {cue.shape[:2]}")
        return np.broadcast_to(np.atleast_3d(trusted), np.atleast_3d(cue).shape).reshape(cue.shape)


class PixelScale(Scale):
    def __init__(self, kind: ImageKind, deep: np.uint64 | None) -> None:
        """`deep` is the key of a pattern of 16 bits, if there is one. All rows then have 16."""
        assert kind.settings.shape
        self._kind, self._deep = kind, deep
        self.layout = Layout(kind.settings.shape)

    def outdated_by(self, keys: np.ndarray, formats: Sequence[str]) -> bool:
        if self._deep is None:
            return any(arrays.dtype_of(format) != np.uint8 for format in set(formats))
        return self._deep in keys

    def rows(self, working: np.ndarray) -> np.ndarray:
        widened = self._deep is not None and working.dtype == np.uint8
        return working * np.uint16(257) if widened else working

    def to_unit(self, values: np.ndarray) -> np.ndarray:
        return values

    def from_state(self, state: np.ndarray, dtype: np.dtype, reading: Reading) -> np.ndarray:
        state = pixels.from_unit(pixels.to_unit(state), dtype).reshape(self.layout.shape)
        return state[..., 0] if self.layout.channels == 1 else state

    def plan(self, cue: Cue, index: Index, allowed: np.ndarray | None) -> Iterator[Step]:
        clean, trimmed = self._guesses(cue)
        yield Effort.QUICK, clean + trimmed
        conform = partial(self._kind.conformed, cue.dtype)
        if self.layout.is_photo:
            yield Effort.QUICK, readings.turned(cue.reading, self.layout.shape, conform)
        yield Effort.THOROUGH, [cue.reading]
        yield Effort.THOROUGH, clean
        if self.layout.is_photo:
            yield Effort.WIDE, trimmed
            yield Effort.WIDE, [cue.reading]

    def _guesses(self, cue: Cue) -> tuple[list[Reading], list[Reading]]:
        values, known = cue.as_brought()
        unit = pixels.to_unit(np.atleast_3d(values)).clip(-2, 3)
        known = None if known is None else np.atleast_3d(known)
        conform = partial(self._kind.conformed, cue.dtype)
        trimmed = readings.without_border(unit, known, conform) if self.layout.is_photo else []
        return readings.without_extremes(unit, known, cue.reading, conform), trimmed


def _out_of_range(values: np.ndarray) -> Unusable:
    span = f"has {values.dtype} values from {values.min():g} to {values.max():g}"
    if values.dtype.kind == "f":
        return Unusable(f"{span}, but float images span 0 to 1; scale them, or give uint8")
    return Unusable(f"{span}, but such images span 0 to 255; give uint16, or floats from 0 to 1")
