"""Banks under the multiplicative rule: patterns of two values, and cues of any."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from learning import Layout
from memory_service import pixels
from memory_service.errors import Unusable
from memory_service.kinds.image import ImageKind
from memory_service.kinds.kind import Cue, Given, Scale
from memory_service.kinds.vector import VectorKind

_WAY_OUT = "threshold it, or store it in a bank with the exponential rule"


class BitImageKind(ImageKind):
    def _cue(self, values: np.ndarray, known: np.ndarray | None) -> Cue:
        cue = super()._cue(_as_bits(values), known)._replace(second=None)
        if known is None and _has_only(values, values.min(), values.max()):
            with suppress(Unusable):  # read as a stored copy is, so that an exact one is equal
                return cue._replace(values=pixels.to_unit(self._working(values)))
        return cue

    def scale(self, working: np.ndarray) -> Scale:
        scale = super().scale(working)
        scale.layout = replace(scale.layout, bits=True)
        return scale

    def shape_for(self, first: Given) -> tuple[int, ...]:
        return *super().shape_for(first)[:2], 1

    def _working(self, values: np.ndarray) -> np.ndarray:
        values = _as_bits(values)
        grey = pixels.to_unit(np.atleast_3d(values))
        if grey.shape[2] <= 4:
            grey = pixels.with_channels(grey, 1)
        dark, light = grey.min(), grey.max()
        if not _has_only(grey, dark, light) or (dark < light and not dark < 0.5 <= light):
            raise Unusable(f"is not black and white, as the multiplicative rule needs; {_WAY_OUT}")
        if values.dtype.kind == "f" and not -0.25 <= dark <= light <= 1.25:
            super()._working(values)  # names the range
        return (super()._working(grey >= 0.5) >= 128) * np.uint8(255)


class BitVectorKind(VectorKind):
    def scale(self, working: np.ndarray) -> Scale:
        return _BitScale(working)

    def _working(self, values: np.ndarray) -> np.ndarray:
        low, high = values.min(), values.max()
        if not _has_only(values, low, high) or (low < high and not low <= 0 < high):
            raise Unusable(
                f"is not bits (0 and 1, or -1 and 1), as the multiplicative rule needs; {_WAY_OUT}"
            )
        return super()._working(values)


class _BitScale:
    """A positive value is a 1. A cue's values between the stored levels are soft evidence."""

    def __init__(self, working: np.ndarray) -> None:
        self.rows = (working > 0) * np.uint8(255)
        self._levels = np.unique(np.concatenate([working.min(axis=1), working.max(axis=1)]))
        self.layout = Layout(working.shape[1:], bits=True)

    def to_unit(self, cue: Cue) -> np.ndarray:
        if np.isin(cue.values[cue.known], self._levels).all():
            return (cue.values > 0).astype(np.float32)
        low, high = self._range(cue)
        return ((cue.values.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2)).astype(
            np.float32
        )

    def from_unit(self, unit: np.ndarray, cue: Cue) -> np.ndarray:
        low, high = self._range(cue)
        return np.where(unit > 0.5, high, low)

    def _range(self, cue: Cue) -> tuple[float, float]:
        low, high = float(self._levels[0]), float(self._levels[-1])
        return min(low, 0) if cue.values.min() < 0 else 0, high if high > 0 else 1


def _as_bits(image: np.ndarray) -> np.ndarray:
    """Integers of 0 and 1 would pass for near black, and -1 would be out of range."""
    low, high = image.min(), image.max()
    signed = low == -1 and high <= 1 and _has_only(image * image, 0, 1)
    if signed and not image.all():  # zeros have no vote
        return (image + 1) / 2
    return image > 0 if signed or (image.dtype.kind != "f" and low >= 0 and high == 1) else image


def _has_only(values: np.ndarray, low: float, high: float) -> bool:
    return bool(np.all((values == low) | (values == high)))
