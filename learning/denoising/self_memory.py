"""Self-memory: cells made on the spot from an image's own similar patches.

A first result, the guide, tells which patches are alike, and its patches are what a cell stores.
The cell then recalls their noisy twins. The noise must be white, and of variance 1.
"""

from typing import NamedTuple

import numpy as np

from learning.denoising.cholesky import whiten
from learning.denoising.patches import bands, gather, merged, principal_axes, scatter, window
from learning.runtime import kernel, slices, spread

#: Channels that are recalled together: those that one octonion neuron holds.
_OCTONION = 7
#: The guide errs in other places, so a little of it is kept.
_SHARE = 0.87
#: Patterns so far above the noise would drown it in float32's rounding. Their guide is kept.
_MOST_POWER = 2e6


class Pass(NamedTuple):
    side: int
    #: Patches in a cell.
    patterns: int
    #: Pixels from one cell to the next.
    step: int
    #: The side of the square that is searched.
    search: int
    #: The share of the noise's variance that is used. The guide has lost contrast, so it is less.
    noise: float
    #: No cell is made for a patch whose pixels all have this weight from earlier cells.
    enough: float


def refined(
    noisy: np.ndarray, guide: np.ndarray, axes: np.ndarray, passes: tuple[Pass, ...]
) -> np.ndarray:
    """Along the (channels, channels) `axes`, the noise is white and of variance 1."""
    if len(axes) > 3:  # principal axes first, since they are searched and grouped in order
        colours = guide[::3, ::3].reshape(-1, len(axes)) @ axes
        axes = axes @ principal_axes(colours)[:, ::-1]
    parts = []
    for neuron in slices(len(axes), _OCTONION):
        cue, state = (image @ axes[:, neuron].astype(np.float32) for image in (noisy, guide))
        for how in passes:
            state = recalled(cue, state, how)
        parts.append(state)
    state = np.concatenate(parts, axis=2) @ (_SHARE * np.linalg.inv(axes)).astype(np.float32)
    return state + (1 - _SHARE) * guide


def recalled(noisy: np.ndarray, guide: np.ndarray, how: Pass) -> np.ndarray:
    corners = np.subtract(noisy.shape[:2], how.side - 1)
    if corners.min() < 1 or np.minimum(corners, how.search).prod() < 2 * how.patterns:
        return guide
    rows, columns = (np.r_[0 : count - 1 : how.step, count - 1] for count in corners)
    planes = np.ascontiguousarray(guide.transpose(2, 0, 1)[:3])
    compared = _compared(how.side, len(planes))

    def band(part: slice) -> tuple[int, np.ndarray, np.ndarray]:
        top = max(0, rows[part][0] - how.search)
        strip = noisy[top : rows[part][-1] + how.search + how.side]
        total, weight = np.zeros_like(strip), np.zeros(strip.shape[:2], np.float32)
        bell, ridge = window(how.side), np.float32(how.noise * how.patterns)
        for row in rows[part]:
            wanting = _least_weights(weight[row - top :], columns, how.side) < how.enough
            groups = _similar(planes, row, columns[wanting], compared, how)
            groups[..., 0] -= top
            _recall(strip, guide[top:], groups, ridge, bell, total, weight)
        return top, total, weight

    return merged(guide, spread(band, bands(len(rows), 64)))


@kernel
def _least_weights(weight: np.ndarray, columns: np.ndarray, side: int) -> np.ndarray:
    least = np.full(len(columns), np.inf)
    for n, x in enumerate(columns):
        for row in range(side):
            for column in range(x, x + side):
                least[n] = min(least[n], weight[row, column])
    return least


def _compared(side: int, planes: int) -> np.ndarray:
    """Rows of plane, row and column: the values by which patches are compared, in fours.

    The guide is smooth, its colour most of all, so some of them tell as much as all.
    """
    plane, row, column = every = np.indices((planes, side, side)).reshape(3, -1)
    colour = (row % 2 == plane % 2) & (column % 2 == plane % 2)
    kept = every.T[np.where(plane, colour, (side < 7) | ((row + column) % 2 == 0))]
    return kept[: len(kept) // 4 * 4].copy()


@kernel
def _similar(
    planes: np.ndarray, y: int, columns: np.ndarray, compared: np.ndarray, how: Pass
) -> np.ndarray:
    """For the patch at each of the columns in row y, the corners of those nearest to it."""
    (depth, height, width), side, search = planes.shape, how.side, how.search
    tall, wide = min(search, height - side + 1), min(search, width - side + 1)
    top = min(max(0, y - search // 2), height - side + 1 - tall)
    # Turned on its side, the strip makes each window one run, and each value one long loop.
    stride = tall + side - 1
    strip = np.zeros((depth, width + 1, stride), np.float32)
    for plane in range(depth):
        for row in range(stride):
            for column in range(width):
                strip[plane, column, row] = planes[plane, top + row, column]
    flat, offsets = strip.ravel(), np.empty(len(compared), np.int64)
    for k, (plane, row, column) in enumerate(compared):
        offsets[k] = (plane * (width + 1) + column) * stride + row

    distances = np.empty(wide * stride, np.float32)
    groups = np.empty((len(columns), how.patterns, 2), np.int64)
    for n, x in enumerate(columns):
        left = min(max(0, x - search // 2), width - side + 1 - wide)
        own, window = (x - left) * stride + y - top, flat[left * stride :]
        distances[:] = 0
        for k in range(0, len(offsets), 4):
            a, b = window[offsets[k] :], window[offsets[k + 1] :]
            c, d = window[offsets[k + 2] :], window[offsets[k + 3] :]
            p, q, r, s = a[own], b[own], c[own], d[own]
            for i in range(len(distances)):
                e, f, g, h = a[i] - p, b[i] - q, c[i] - r, d[i] - s
                distances[i] += e * e + f * f + g * g + h * h
        for column in range(wide):
            for row in range(tall, stride):
                distances[column * stride + row] = np.inf
        distances[own] = np.inf
        groups[n, 0, 0], groups[n, 0, 1] = y, x
        for k, at in enumerate(_least(distances, how.patterns - 1)):
            groups[n, k + 1, 0], groups[n, k + 1, 1] = (
                top + min(at % stride, tall - 1),
                left + at // stride,
            )
    return groups


@kernel
def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` least values are. Bisection only counts, and so beats a partial sort."""
    keys = values.view(np.int32)  # floats from 0 up are in the order of their bits
    low, high, below = np.int32(-1), np.int32(0x7F800000), np.int32(0)
    while high - low > 1 and below < count:
        middle, within = np.int32(low + (high - low) // 2), np.int32(0)
        for i in range(len(keys)):
            within = np.int32(within + (keys[i] <= middle))
        if within <= count:
            low, below = middle, within
        else:
            high = middle
    places, found, ties = np.zeros(count + 1, np.int64), 0, count - below
    for i in range(len(keys)):
        places[found] = i
        found = min(found + (keys[i] <= low), count)
    for i in range(len(keys) if ties else 0):
        if found < count and keys[i] == high:
            places[found], found = i, found + 1
    return places[:count]


@kernel
def _recall(
    noisy: np.ndarray,
    guide: np.ndarray,
    groups: np.ndarray,
    ridge: np.float32,
    bell: np.ndarray,
    total: np.ndarray,
    weight: np.ndarray,
) -> None:
    count, shrink = groups.shape[1], np.float32(1) / np.sqrt(ridge)
    even = np.full(count, 1 / count, np.float32)
    for corners in groups:
        cues, stored = gather(noisy, corners, len(bell)), gather(guide, corners, len(bell))
        mean = np.dot(even, stored)
        for n in range(count):
            for i in range(len(mean)):
                cues[n, i] -= mean[i]
                stored[n, i] = (stored[n, i] - mean[i]) * shrink
        gram = np.dot(stored, stored.T)
        if not np.trace(gram) < _MOST_POWER:
            continue
        whiten(gram, stored)
        states = np.dot(np.dot(cues, stored.T), stored)
        for n in range(count):
            for i in range(len(mean)):
                states[n, i] += mean[i]
        # A cell that lets less noise through counts for more.
        passed = np.float32(1) + np.dot(stored.ravel(), stored.ravel())
        scatter(total, weight, states, corners, np.full(count, passed ** np.float32(-0.5)), bell)
