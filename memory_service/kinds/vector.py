"""Vector banks: any finite numbers, with each column scaled by what the bank holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from learning import Columns, Layout
from memory_service.errors import Unusable
from memory_service.kinds.kind import Cue, Given, Kind, Scale, read

#: Fewer patterns than this say little about the range of any one column.
_FEW = 8
#: A range of this many quartile ranges comes of outliers, such as a fill value.
_WILD = 1000


class VectorKind(Kind):
    def read(self, item: Any) -> Given:
        given = read(self._by_column(item) if isinstance(item, Mapping) else item)
        if given.file:
            raise Unusable("is an image, but the bank holds vectors; give it a row of numbers")
        shape, wanted = given.values.shape, self.settings.shape
        if len(shape) != 1 or not given.values.size or wanted not in (None, shape):
            length = f"{wanted[0]} numbers" if wanted else "numbers"
            raise Unusable(f"has shape {shape}, but the bank holds vectors; give a row of {length}")
        return given

    def _by_column(self, item: Mapping[str, Any]) -> list[Any]:
        columns = self.settings.columns
        if columns is None:
            raise Unusable("is keyed by name, but the bank has no columns; give a list of numbers")
        if unknown := item.keys() - set(columns):
            raise Unusable(
                f"has no place for {min(map(str, unknown))!r:.60}; "
                f"the bank's columns are {', '.join(columns):.200}"
            )
        return [item.get(column) for column in columns]

    def shape_for(self, first: Given) -> tuple[int, ...]:
        return first.values.shape

    def is_single(self, array: np.ndarray) -> bool:
        return array.ndim == 1

    def scale(self, working: np.ndarray) -> Scale:
        return _ColumnScale(working)

    def stack(self, parts: list[np.ndarray]) -> list[np.ndarray]:
        dtype = np.result_type(*parts)
        return [part.astype(dtype, copy=False) for part in parts]

    def _working(self, values: np.ndarray) -> np.ndarray:
        """float32 where that loses nothing."""
        return values.astype(np.result_type(values.dtype, np.float32), copy=False)

    def _cue(self, values: np.ndarray, known: np.ndarray | None) -> Cue:
        known = np.ones(values.shape, bool) if known is None else known
        return Cue(values.astype(np.float64), known, values.dtype)

    def _mask(self, mask: Given, cue: np.ndarray) -> np.ndarray:
        if mask.values.shape != cue.shape:
            raise Unusable(f"is of shape {mask.values.shape}; give one of the cue's, {cue.shape}")
        return np.nan_to_num(mask.values) != 0


class _ColumnScale:
    """Maps each column's range onto 0 to 1. It depends on no order, and few writes change it."""

    def __init__(self, working: np.ndarray) -> None:
        # All is done on sixteenths, so that the range of the largest floats does not overflow.
        low, high = (np.float64(1 / 16) * bound(working, axis=0) for bound in (np.min, np.max))
        sample = working[:: -(-len(working) // 256)] * np.float64(1 / 16)
        lower, middle, upper = np.quantile(sample, [0.25, 0.5, 0.75], axis=0)
        self._wild = np.flatnonzero((upper > lower) & ((high - low) / _WILD > upper - lower))
        self._middle, self._knee = middle[self._wild], 4 * (upper - lower)[self._wild]
        low, high = _widened(self._tamed(low), self._tamed(high), len(working))
        step = 2.0 ** np.floor(np.log2(np.maximum((high - low) / 8, 1e-305)))
        self._low = np.floor(low / step) * step
        self._span = np.maximum(np.ceil(high / step) * step - self._low, step)

        self.rows = np.empty(working.shape, np.float32)
        for start in range(0, len(working), 1024):
            self.rows[start : start + 1024] = self._unit(working[start : start + 1024])
        self.layout = Layout(working.shape[1:], Columns(self._low, self._span))

    def _tamed(self, values: np.ndarray) -> np.ndarray:
        """Draw outliers in, which would leave the other values no room in a column's range."""
        with np.errstate(over="ignore"):
            far = ((values[..., self._wild] - self._middle) / self._knee).clip(-1e300, 1e300)
        values[..., self._wild] = self._middle + self._knee * np.arcsinh(far)
        return values

    def _unit(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            unit = (self._tamed(values * np.float64(1 / 16)) - self._low) / self._span
        return unit.clip(-2, 3).astype(np.float32)

    def to_unit(self, cue: Cue) -> np.ndarray:
        return self._unit(cue.values)

    def from_unit(self, unit: np.ndarray, cue: Cue) -> np.ndarray:
        largest = np.finfo(np.float64).max / 16
        values = unit * self._span + self._low
        with np.errstate(over="ignore"):
            far = np.sinh((values[self._wild] - self._middle) / self._knee)
            values[self._wild] = self._middle + self._knee * far
        return 16 * values.clip(-largest, largest)


def _widened(low: np.ndarray, high: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Give a believable range to columns that are constant, or narrow only by chance."""
    size = np.maximum(-low, high)
    spans = np.where(high > low, high - low, size)
    typical = np.median(spans[spans > 0]) if spans.any() else 1.0
    spans[spans == 0] = typical
    if count < _FEW:
        small, large = np.quantile(size[size > 0] if size.any() else [1], [0.25, 0.75])
        if large / 8 < small:  # the columns seem to share one unit
            spans = np.maximum(spans, 2 * typical)
        elif len(spans) >= 32:  # some are all but zero, as in a spectrum, and can be spared
            spans = np.maximum(spans, np.quantile(spans, 0.75))
    # A constant column lies at one end of its range, so that it differs from the range's middle.
    growth = spans - (high - low)
    downwards = np.where(high > low, 0.5, high > 0)
    return low - growth * downwards, high + growth * (1 - downwards)
