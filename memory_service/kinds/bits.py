"""Banks under the multiplicative rule: patterns of two values, and cues of any."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from learning import Layout
from memory_service import pixels
from memory_service.errors import Unusable
from memory_service.kinds.image import ImageKind, PixelScale
from memory_service.kinds.kind import Given, Reading, Scale
from memory_service.kinds.vector import VectorKind

_WAY_OUT = "threshold it, or store it in a bank with the exponential rule"


class BitImageKind(ImageKind):
    def _reading(self, values: np.ndarray, known: np.ndarray | None) -> Reading:
        if known is None and _has_only(values, values.min(), values.max()):
            with suppress(Unusable):  # read as a stored copy is, so that an exact one is equal
                return Reading(pixels.to_unit(self.working(values)), None)
        return super()._reading(_as_bits(values), known)

    def scale(self, working: Sequence[np.ndarray], keys: np.ndarray) -> Scale:
        return _BitPixelScale(self, None)

    def shape_for(self, first: Given) -> tuple[int, ...]:
        return *super().shape_for(first)[:2], 1

    def working(self, values: np.ndarray) -> np.ndarray:
        values = _as_bits(values)
        grey = pixels.to_unit(np.atleast_3d(values))
        if grey.shape[2] <= 4:
            grey = pixels.with_channels(grey, 1)
        dark, light = grey.min(), grey.max()
        if not _has_only(grey, dark, light) or (dark < light and not dark < 0.5 <= light):
            raise Unusable(f"is not black and white, as the multiplicative rule needs; {_WAY_OUT}")
        if values.dtype.kind == "f" and not -0.25 <= dark <= light <= 1.25:
            super().working(values)  # names the range
        return (super().working(grey >= 0.5) >= 128) * np.uint8(255)


class BitVectorKind(VectorKind):
    def scale(self, working: Sequence[np.ndarray], keys: np.ndarray) -> Scale:
        return _BitScale(working)

    def working(self, values: np.ndarray) -> np.ndarray:
        low, high = values.min(), values.max()
        if not _has_only(values, low, high) or (low < high and not low <= 0 < high):
            raise Unusable(
                f"is not bits (0 and 1, or -1 and 1), as the multiplicative rule needs; {_WAY_OUT}"
            )
        return super().working(values)


class _BitPixelScale(PixelScale):
    plan = Scale.plan  # black and white are all that there is, and no view is a pattern of bits


class _BitScale(Scale):
    """A positive value is a 1. A cue's values between the stored levels are soft evidence."""

    def __init__(self, working: Sequence[np.ndarray]) -> None:
        self._levels = np.unique([(copy.min(), copy.max()) for copy in working])
        self.layout = Layout(working[0].shape)

    def outdated_by(self, keys: np.ndarray, formats: Sequence[str]) -> bool:
        return True

    def rows(self, working: np.ndarray) -> np.ndarray:
        return (working > 0) * np.uint8(255)

    def to_unit(self, values: np.ndarray) -> np.ndarray:
        return np.array([self._unit(row) for row in values], np.float32)

    def _unit(self, values: np.ndarray) -> np.ndarray:
        if np.isin(values, self._levels).all():
            return values > 0
        low, high = self._range(values)
        return (values.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2)

    def from_state(self, state: np.ndarray, dtype: np.dtype, reading: Reading) -> np.ndarray:
        low, high = self._range(reading.values)
        return np.where(state > 2**15, high, low)

    def _range(self, values: np.ndarray) -> tuple[float, float]:
        low, high = float(self._levels[0]), float(self._levels[-1])
        return min(low, 0) if values.min() < 0 else 0, high if high > 0 else 1


def _as_bits(image: np.ndarray) -> np.ndarray:
    """Integers of 0 and 1 would pass for near black, and -1 would be out of range."""
    low, high = image.min(), image.max()
    signed = low == -1 and high <= 1 and _has_only(image * image, 0, 1)
    if signed and not image.all():  # zeros have no vote
        return (image + 1) / 2
    return image > 0 if signed or (image.dtype.kind != "f" and low >= 0 and high == 1) else image


def _has_only(values: np.ndarray, low: float, high: float) -> bool:
    return bool(np.all((values == low) | (values == high)))
