"""Repair of a vector that is new, by the ridge projection rule on the patterns nearest to it.

Those patterns make a cell with a mean and a covariance. Each known value is predicted from the
others; one that misses by far more than the patterns' own do is faulty. Faulty and missing values
are then what the cell settles on with the rest clamped.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

#: A value is faulty if it misses its prediction by this many typical misses.
_FAULTY = 5.0
#: A vector is implausible if it lies this many times as far from the cell as its patterns do, or
#: if a greater share of its known values is faulty.
_FAR, _MOST_FAULTS = 3.0, 0.3
#: A pattern is left out of a cell if a value is this many times as far out as four in five are.
_WILD = 5.0
_ROUNDS = 3


class Mended(NamedTuple):
    #: A prediction for every value that is not trusted.
    values: np.ndarray
    trusted: np.ndarray


def cell_size(length: int) -> int:
    return min(max(60, 5 * length), 400)


def mend(
    cue: np.ndarray,
    known: np.ndarray,
    nearest: Callable[[np.ndarray], np.ndarray],
    is_stored: Callable[[int], bool],
) -> Mended | None:
    """None if the cue is implausible. Its columns must have spreads of about 1.

    `nearest` gives the patterns nearest to the cue, by the values that it is told to trust.
    `is_stored` says whether any pattern at all has the cue's value in a column.
    """
    cell = _Cell(nearest(known))
    # A switch that is seldom on cannot be predicted, and is no fault.
    switches = known & cell.departs_from_a_constant(cue)
    switches[switches] = [is_stored(column) for column in np.flatnonzero(switches).tolist()]
    if not (judged := known & ~switches).any():
        return None
    before, trusted = known, cell.trusted(cue, judged)
    for _ in range(_ROUNDS):  # a fault draws in the wrong patterns, so look again without it
        if np.array_equal(before, trusted):
            break
        cell = _Cell(nearest(trusted))
        before, trusted = trusted, cell.trusted(cue, judged)
    faults = np.count_nonzero(judged & ~trusted)
    if faults > max(1, _MOST_FAULTS * np.count_nonzero(known)) or cell.is_far(cue, trusted):
        return None
    return Mended(cell.settled(cue, trusted), trusted | switches)


class _Cell:
    def __init__(self, patterns: np.ndarray) -> None:
        self._median = np.median(patterns, axis=0)
        gaps = np.abs(patterns - self._median)
        self._reach = np.sort(gaps, axis=0)[len(gaps) * 4 // 5]
        # Stored readings have faults too, such as -999 for "no value".
        sound = ((gaps < _WILD * self._reach) | (self._reach == 0)).all(axis=1)
        patterns = patterns[sound] if np.mean(sound) > 0.5 else patterns
        self._mean = patterns.mean(axis=0)
        self._parts = patterns - self._mean
        count, length = patterns.shape
        # Few patterns for so many columns would fit their own noise.
        variance = np.mean(self._parts**2)
        self._ridge = count * variance * 0.02 * (length / count) ** 2 + 1e-7

    def departs_from_a_constant(self, cue: np.ndarray) -> np.ndarray:
        return (self._reach == 0) & (np.abs(cue - self._median) > 1e-3)

    def _inverse(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ridged scatter's inverse is (I - V' diag(d) V) / ridge. Gives V, d and U."""
        left, sizes, right = np.linalg.svd(self._parts[:, columns], full_matrices=False)
        return right, sizes**2 / (sizes**2 + self._ridge), left

    def _misses(self, cue: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the cell leaves unexplained of the cue, and typically of a pattern left out."""
        right, kept, left = self._inverse(columns)
        rows = np.vstack([cue - self._mean, self._parts])[:, columns]
        misses = (rows - (rows @ right.T * kept) @ right) / (1 - kept @ right**2)
        leverage = left**2 @ kept + 1 / len(left)
        own = misses[1:] / np.maximum(1 - leverage, 1e-6)[:, None]
        return misses[0], np.sqrt(np.mean(own**2, axis=0)) + 1e-3

    def trusted(self, cue: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Without the faulty values, found worst first."""
        trusted, typical = known.copy(), np.ones(len(known))
        while np.count_nonzero(trusted) > max(1, np.count_nonzero(known) / 2):
            misses, typical[trusted] = self._misses(cue, trusted)
            strains = np.abs(misses) / typical[trusted]
            if strains.max() <= _FAULTY:
                break
            # In a long vector, one fault hardly disturbs the others' predictions.
            worst = np.argsort(-strains)[: 1 + len(strains) // 32]
            trusted[np.flatnonzero(trusted)[worst[strains[worst] > _FAULTY]]] = False
        if np.array_equal(trusted, known):
            return trusted
        # Some may have been accused only because of a fault elsewhere.
        return trusted | (known & (np.abs(self.settled(cue, trusted) - cue) <= _FAULTY * typical))

    def is_far(self, cue: np.ndarray, trusted: np.ndarray) -> bool:
        misses, typical = self._misses(cue, trusted)
        offsets = np.vstack([cue - self._mean, self._parts])[:, trusted]
        lengths = np.linalg.norm(offsets, axis=1)
        strains = misses / typical
        allowed = 1.5 + 3 / np.sqrt(len(strains))
        return bool(
            lengths[0] > _FAR * np.sqrt(np.mean(lengths[1:] ** 2)) + 1e-3
            or np.sqrt(np.mean(strains**2)) > allowed
        )

    def settled(self, cue: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        left, sizes, right = np.linalg.svd(self._parts[:, trusted], full_matrices=False)
        blend = left @ (right @ (cue - self._mean)[trusted] * sizes / (sizes**2 + self._ridge))
        return self._mean + blend @ self._parts
