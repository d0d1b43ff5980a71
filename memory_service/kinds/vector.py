"""Vector banks: any finite numbers, with each column scaled by what the bank holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from memory_service.errors import Unusable
from memory_service.kinds.columns import ColumnScale
from memory_service.kinds.kind import Cue, Given, Kind, Reading, Scale, read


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

    def scale(self, working: Sequence[np.ndarray], keys: np.ndarray) -> Scale:
        return ColumnScale(working, keys)

    def working(self, values: np.ndarray) -> np.ndarray:
        """float32 where that loses nothing."""
        return values.astype(np.result_type(values.dtype, np.float32), copy=False)

    def distance(self, working: np.ndarray, cue: Cue) -> float:
        values, known = cue.reading[:2]
        return float(
            np.max(np.abs(working / 2 - values / 2), where=known is None or known, initial=0)
        )

    def _reading(self, values: np.ndarray, known: np.ndarray | None) -> Reading:
        return Reading(values.astype(np.float64), known)

    def _mask(self, mask: Given, cue: np.ndarray) -> np.ndarray:
        if mask.values.shape != cue.shape:
            raise Unusable(f"is of shape {mask.values.shape}; give one of the cue's, {cue.shape}")
        return np.nan_to_num(mask.values) != 0
