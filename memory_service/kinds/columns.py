"""The scale of a vector bank's columns, under which their units do not matter."""

from collections.abc import Iterator, Sequence

import numpy as np

from learning import Effort, Index, Layout
from learning.recall.gains import nearest_rays, weighted_median
from learning.recall.index import SAMPLE
from learning.runtime import kernel
from memory_service.kinds.kind import Cue, Reading, Scale, Step

#: Fewer patterns than this say little about any one column.
_FEW = 16
#: Values are centred in sixteenths, so that differences of the largest floats do not overflow.
_SHRINK = np.float64(1 / 16)
#: Spreads from the centre: so many are linear, and so many span the 0 to 1 scale at that slope.
_LINEAR, SPAN = 2, 6


class ColumnScale(Scale):
    """From the same sample as the index's directions, so that both are renewed together."""

    def __init__(self, working: Sequence[np.ndarray], keys: np.ndarray) -> None:
        chosen = np.argsort(keys)[:SAMPLE]
        self._last_key = keys[chosen[-1]] if len(chosen) == SAMPLE else np.iinfo(np.uint64).max
        sample = np.stack([working[n] * _SHRINK for n in chosen])
        self._centre, self._spread = _centres_and_spreads(sample)
        self.layout = Layout(sample.shape[1:])
        # Where zero lies, and the typical distance of a value from it, in spreads.
        self._origin = self.standard(np.zeros(1))
        sizes = np.abs(self.standard(sample / _SHRINK) - self._origin)
        self._typical = sizes.sum(axis=0) / np.maximum(np.count_nonzero(sizes, axis=0), 1)

    def outdated_by(self, keys: np.ndarray, formats: Sequence[str]) -> bool:
        return bool(keys.min() <= self._last_key)

    def standard(self, values: np.ndarray) -> np.ndarray:
        """In spreads from each column's centre."""
        with np.errstate(over="ignore"):
            return ((values * _SHRINK - self._centre) / self._spread).clip(-1e100, 1e100)

    def from_standard(self, standard: np.ndarray) -> np.ndarray:
        largest = np.finfo(np.float64).max * _SHRINK
        with np.errstate(over="ignore"):
            return (standard * self._spread + self._centre).clip(-largest, largest) / _SHRINK

    def rows(self, working: np.ndarray) -> np.ndarray:
        return _rows(working * _SHRINK, self._centre, self._spread)

    def standard_of(self, rows: np.ndarray) -> np.ndarray:
        standard = (rows - 32768.0) * (SPAN / 65535)
        beyond = (np.abs(standard) - _LINEAR).clip(0, 0.995)
        return standard + np.copysign(np.expm1(beyond / (1 - beyond)) - beyond, standard)

    def to_unit(self, values: np.ndarray) -> np.ndarray:
        return np.divide(self.rows(values), 65535, dtype=np.float32)

    def from_state(self, state: np.ndarray, dtype: np.dtype, reading: Reading) -> np.ndarray:
        return self.from_standard(self.standard_of(state))

    def plan(self, cue: Cue, index: Index, allowed: np.ndarray | None) -> Iterator[Step]:
        def rescaled(effort: Effort) -> list[Reading]:
            factor = self._factor(cue.reading, index, allowed, effort)
            if not 1e-6 < factor < 1e6 or abs(factor - 1) < 0.02:
                return []
            with np.errstate(over="ignore"):
                return [cue.reading._replace(values=cue.reading.values / factor, altered=True)]

        yield Effort.QUICK, rescaled(Effort.QUICK)
        yield Effort.THOROUGH, [cue.reading]
        yield Effort.THOROUGH, rescaled(Effort.THOROUGH)

    def _factor(
        self, reading: Reading, index: Index, allowed: np.ndarray | None, effort: Effort
    ) -> float:
        """By how much the cue is larger than the pattern that it best fits at any scale."""
        known = np.ones(len(reading.values), bool) if reading.known is None else reading.known
        ray = (self.standard(reading.values) - self._origin) * known
        telling = (ray != 0) & (self._typical > 0)
        if np.count_nonzero(telling) < 3:
            return 1
        typical = self._typical[telling]
        rough = weighted_median(np.abs(ray[telling]) / typical, typical)
        cue, origin = ((x / SPAN + 0.5) for x in (ray / rough + self._origin, self._origin))
        allowed = index.alive if allowed is None else allowed
        found = nearest_rays(index, allowed, cue, known, origin, effort)
        fits = []
        for pattern in self.standard_of(index.rows[found]) - self._origin:
            weights = np.abs(pattern) * known
            factor = weighted_median(ray / np.where(weights > 1e-9, pattern, 1), weights)
            if factor > 1e-6:
                fits.append((np.abs(ray / factor - pattern)[known].clip(max=1).sum(), factor))
        return min(fits, default=(0, 1))[1]


@kernel
def _rows(shrunk: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Far values are drawn in, so that any number has a place and none takes up the range."""
    rows = np.empty(shrunk.shape, np.uint16)
    for n in range(len(shrunk)):
        for i in range(len(centres)):
            standard = (shrunk[n, i] - centres[i]) / spreads[i]
            if abs(standard) > _LINEAR:
                beyond = np.log1p(min(abs(standard), 1e100) - _LINEAR)
                standard = np.copysign(_LINEAR + beyond / (1 + beyond), standard)
            rows[n, i] = standard * (65535 / SPAN) + 32768.25
    return rows


def _centres_and_spreads(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A spread holds nine in ten of the values that are not at the centre, as most counts are."""
    count, length = sample.shape
    ordered = np.sort(sample, axis=0)
    centres = ordered[(count - 1) // 2] / 2 + ordered[count // 2] / 2
    if not np.any(sample != centres):  # one pattern: only its own values give a scale
        alike = _share_a_unit(np.abs(centres)) and length >= _FEW
        centres = np.full(length, np.median(centres) if alike else 0.0)
        if alike and (gaps := np.abs(sample[0] - centres)).any():
            return centres, np.full(length, np.quantile(gaps[gaps > 0], 0.9))
    gaps = np.sort(np.abs(sample - centres), axis=0)
    spreads = gaps[count - 1 - np.count_nonzero(gaps, axis=0) // 10, np.arange(length)]
    if not spreads.any():
        return centres, np.where(centres != 0, np.abs(centres), 1.0)
    typical = np.median(spreads[spreads > 0])
    if count < _FEW and _share_a_unit(spreads):
        spreads = np.maximum(spreads, typical)
    constant = np.where(centres != 0, np.abs(centres), typical)
    return centres, np.where(spreads > 0, spreads, constant)


def _share_a_unit(sizes: np.ndarray) -> bool:
    small, large = np.quantile(sizes[sizes > 0] if sizes.any() else [1], [0.25, 0.75])
    return bool(large / 6 < small)
