"""The shortlist: the stored patterns nearest to a cue, by a scan of their compact copies."""

import numpy as np

from learning.runtime import kernel


def full_scale(rows: np.ndarray) -> float:
    """The value that stands for 1: rows hold unsigned integers, or floats from 0 to 1."""
    return float(np.iinfo(rows.dtype).max) if rows.dtype.kind == "u" else 1.0


def unit_values(rows: np.ndarray) -> np.ndarray:
    """Rows as float32 from 0 to 1."""
    return np.divide(rows, full_scale(rows), dtype=np.float32)


def nearest(
    rows: np.ndarray, cue: np.ndarray, known: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the nearest rows, and their mean absolute differences from the cue.

    Nearest first, and the earlier row first among equals. Only `known` values count.
    """
    if not rows.shape[1:] == cue.shape == known.shape:
        raise ValueError(f"rows {rows.shape}, cue {cue.shape} and mask {known.shape} do not agree")
    scale = full_scale(rows)
    values = (np.clip(cue, 0, 1) * scale).astype(np.float32)
    positions, sums = _scan(rows, values, known.astype(np.float32), min(count, len(rows)))
    return positions, sums / (scale * np.count_nonzero(known))


@kernel
def _scan(
    rows: np.ndarray, cue: np.ndarray, weights: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    positions, sums = np.zeros(count, np.int64), np.full(count, np.inf)
    for row in range(len(rows)):
        total = np.float32(0)
        for i in range(len(cue)):
            total += weights[i] * abs(np.float32(rows[row, i]) - cue[i])
        place = count
        while place and total < sums[place - 1]:
            place -= 1
        if place < count:
            for later in range(count - 1, place, -1):
                positions[later], sums[later] = positions[later - 1], sums[later - 1]
            positions[place], sums[place] = row, total
    return positions, sums
