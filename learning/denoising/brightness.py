"""How noise varies with brightness, and a change of scale under which it no longer does."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from learning.denoising import blocks as measure
from learning.denoising.blocks import FREQUENCY, MIDDLE, Blocks
from learning.runtime import kernel

KNOTS = 2048
#: Noise whose variance stays within this factor is taken to be even.
_EVEN = 1.8
_FEWEST_BLOCKS = 24


def variances(blocks: Blocks, grid: np.ndarray, white: bool) -> np.ndarray:
    """(channels, grid): the noise's variance at each brightness, up to a factor."""
    power, band = (
        measure.frequencies(blocks.deviations()) ** 2,
        FREQUENCY > 0.33 if white else MIDDLE,
    )
    noise, detail = power[..., band].mean(axis=2), power[..., ~band].sum(axis=2)
    # Noise fills a block evenly. Print does not, though it too varies with the block's mean.
    filling = blocks.quietest() / ((0.75 if white else 0.45) * power.mean(axis=2) + 1e-30)
    measures = blocks.means().T, noise.T, detail.T, filling.T
    points = [_points(*channel, top=grid[-1]) for channel in zip(*measures, strict=True)]
    shared = _fitted(np.concatenate(points), grid)
    offsets = [
        np.median(own[:, 1] / np.interp(own[:, 0], grid, shared)) for own in points if len(own)
    ]
    if not offsets or max(offsets) < _EVEN * min(offsets):
        return np.tile(shared, (len(points), 1))
    return np.stack([_fitted(own, grid) if len(own) else shared for own in points])


def _points(
    means: np.ndarray, noise: np.ndarray, detail: np.ndarray, filling: np.ndarray, top: float
) -> np.ndarray:
    """Rows of brightness, variance and weight, from the calmer blocks of each brightness."""
    points = []
    if len(means):
        edges = np.r_[np.quantile(means, np.arange(1, 6) / 6), np.linspace(*_ends(means), 9)]
        bins = np.digitize(means, np.sort(edges))
        for rows in map(np.flatnonzero, bins == np.unique(bins)[:, None]):
            calm = rows[np.argsort(detail[rows])[: max(_FEWEST_BLOCKS // 2, len(rows) // 5)]]
            level = np.median(noise[calm])
            if len(rows) >= _FEWEST_BLOCKS and level > 0 and np.median(filling[calm]) > 1:
                points.append((means[calm].mean(), level, min(len(rows), 400) ** 0.5))
    found = np.reshape(points, (-1, 3))
    # Dense hatching fills its blocks too, but no sensor's noise falls so fast, or is so strong.
    least_brighter = np.minimum.accumulate(found[::-1, 1])[::-1]
    return found[(found[:, 1] < 6 * least_brighter) & (found[:, 1] < (top / 3.5) ** 2)]


def _ends(values: np.ndarray) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _fitted(points: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A constant; or the line of photon noise; or the arch that a tone curve makes of that."""
    x, level, weight = points.T
    if not len(x):
        return np.ones_like(grid)
    for degree in 1, 2:
        if len(np.unique(x)) < degree + 3 or x.min() > 0.6 * x.max():
            break
        trust = weight / level
        for _ in range(4):
            curve = Polynomial.fit(x, level, degree, w=trust)
            misses = np.log(level / np.maximum(curve(x), level / 10))
            trust = weight / level / np.hypot(1, misses / 0.15)  # some bins are all texture
        fit = curve(x)
        if fit.max() > _EVEN * fit.min() and np.quantile(np.abs(misses), 0.75) < 0.12 * degree:
            slope = curve.deriv()(x.mean())
            if degree == 1 and slope > 0:  # the slope is the step of one photon
                return np.maximum(curve(grid), min(level.min(), slope**2 / 2))
            return np.maximum(curve(grid.clip(*_ends(x))), level.min())
    return np.full_like(grid, np.median(level))


class Curve(NamedTuple):
    """A function for each channel, as its values at even steps from 0. It is flat beyond them."""

    stops: np.ndarray
    #: (channels, knots).
    values: np.ndarray

    def __call__(self, image: np.ndarray) -> np.ndarray:
        flat = np.ascontiguousarray(image, np.float32).reshape(-1, len(self.values))
        rates = (self.values.shape[1] - 1) / self.stops
        return _looked_up(flat, rates, self.values).reshape(image.shape)


def evening(grid: np.ndarray, stretches: np.ndarray) -> Curve:
    """The curve with these (channels, grid) slopes, on a grid that starts at 0."""
    steps = (stretches[:, 1:] + stretches[:, :-1]) / 2 * np.diff(grid)
    return Curve(np.full(len(stretches), grid[-1]), np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))))


def undoing(even: Curve, sigmas: np.ndarray, clipped: tuple[bool, bool]) -> Curve:
    """From the mean of evened values back to the true brightness.

    The plain inverse would be biased by the curve's bend, and would leave clipped white grey.
    `sigmas` is (channels, knots).
    """
    grid = np.linspace(0, even.stops[0], KNOTS)
    draws = np.linspace(-4, 4, 17)
    odds = np.exp(-(draws**2) / 2) / np.exp(-(draws**2) / 2).sum()
    tables = []
    for values, sigma in zip(even.values, sigmas, strict=True):
        below, above = np.outer([-sigma[0], sigma[-1]], np.linspace(0.1, 4, 40))
        true = np.r_[grid[0] + below[::-1], grid, grid[-1] + above]
        noisy = true[:, None] + np.interp(true, grid, sigma)[:, None] * draws
        means = np.maximum.accumulate(np.interp(noisy, grid, values) @ odds)
        # At an end that clipped nothing, what was seen is the truth.
        floor, ceiling = np.where(clipped, [-np.inf, np.inf], grid[[0, -1]])
        target = (noisy.clip(floor, ceiling) @ odds).clip(grid[0], grid[-1])
        tables.append(np.interp(np.linspace(0, values[-1], KNOTS), means, target))
    return Curve(even.values[:, -1], np.array(tables))


@kernel
def _looked_up(values: np.ndarray, rates: np.ndarray, tables: np.ndarray) -> np.ndarray:
    result, last = np.empty_like(values), tables.shape[1] - 1
    for n in range(len(values)):
        for c in range(values.shape[1]):
            at = min(max(0.0, values[n, c] * rates[c]), last)
            knot = min(max(0, int(at)), last - 1)
            result[n, c] = tables[c, knot] + (at - knot) * (tables[c, knot + 1] - tables[c, knot])
    return result
