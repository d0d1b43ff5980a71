"""An image's values as grey levels of 8 bits, in which the work is done."""

from typing import NamedTuple

import numpy as np

from learning.runtime import slices


class Levels(NamedTuple):
    """The darkest and the lightest value, and the width of one grey level."""

    low: float
    high: float
    unit: float

    @classmethod
    def of(cls, image: np.ndarray, white: float, missing: np.ndarray | None = None) -> Levels:
        """An image that uses little of the range up to `white`, or far more, is stretched."""
        values = image if missing is None else image[~missing]
        low, high = float(values.min()), float(values.max())
        usual = white / 8 < high - low < 4 * white or (white == 255 and high - low < 1024)
        return cls(low, high, white / 255 if usual else high / 255 - low / 255 or 1)

    def without_outliers(self, sample: np.ndarray) -> Levels:
        """Without values so far from the bulk, as saturation or a no-data mark, that it is lost."""
        dark, light = np.quantile(sample[:, ::3, ::3].astype(float), [0.15, 0.85]).tolist()
        reach = 100 * (light - dark)
        low, high = max(self.low, dark - reach), min(self.high, light + reach)
        if not reach or 2 * (high - low) > self.high - self.low:
            return self
        return Levels(low, high, (high - low) / 255)

    def beyond(self, values: np.ndarray) -> np.ndarray:
        return (values < self.low) | (values > self.high)

    @property
    def top(self) -> float:
        """The lightest value as a grey level. The darkest is 0."""
        return float(self.to_grey(np.array([self.high]))[0])

    def to_grey(self, values: np.ndarray) -> np.ndarray:
        grey = np.empty(values.shape, np.float32)
        for rows in _strips(values):
            own = values[rows].astype(float).clip(self.low, self.high)
            grey[rows] = own / self.unit - self.low / self.unit
        return grey

    def from_grey(self, grey: np.ndarray, dtype: np.dtype) -> np.ndarray:
        values = np.empty(grey.shape, dtype)
        for rows in _strips(grey):
            own = (grey[rows].astype(float) + self.low / self.unit) * self.unit
            own.clip(self.low, self.high, out=own)
            values[rows] = own if dtype.kind == "f" else np.rint(own)
        return values


def is_grey(image: np.ndarray) -> bool:
    """Whether the channels of an RGB image are all the same."""
    return all(np.all(image[rows, :, :2] == image[rows, :, 1:]) for rows in _strips(image))


def is_two_valued(crops: np.ndarray, top: float) -> bool:
    return bool(np.mean((crops == 0) | (crops == np.float32(top))) > 0.999)


def _strips(values: np.ndarray) -> list[slice]:
    """An offset may need float64, in which a whole image would take too much memory."""
    return slices(len(values), max(1, 2**15 // values[0].size))
