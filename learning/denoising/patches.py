"""Taking an image apart into overlapping patches, and averaging them back together."""

from collections.abc import Callable
from functools import cache

import numpy as np

from learning.runtime import inlined, kernel, shares, slices, spread

SIDE = 8
#: For one patch in so many pixels, the shift from row to row that spaces them most evenly.
_SHEAR = {5: 2, 8: 3, 10: 3}
#: Patches in a band: enough for each cell to get a matrix product, few enough to stay cached.
_BAND = 16_000
#: Patches that are held whole at a time.
_CHUNK = 512


@cache
def cosines(size: int) -> np.ndarray:
    """The orthonormal DCT, a frequency to a row. Over RGB it is brightness and two colour axes."""
    rows = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@cache
def basis(channels: int, side: int = SIDE) -> np.ndarray:
    """From flat patches to their (side, side, channels) frequencies; the means come first.

    Noise that is alike all over an image has almost no correlation between these.
    """
    return np.kron(np.kron(cosines(side), cosines(side)), cosines(channels)).T.astype("f4", "C")


def window(side: int) -> np.ndarray:
    """A patch counts most at its centre, where it is surest."""
    bell = np.exp(-0.5 * (np.linspace(1 - side, side - 1, side) / (0.9 * side)) ** 2)
    return np.outer(bell, bell).astype(np.float32)


def averaged(
    image: np.ndarray,
    every: int,
    axes: np.ndarray,
    recall: Callable[[np.ndarray], np.ndarray],
    wanted: np.ndarray | None = None,
) -> np.ndarray:
    """Pass one patch in `every` pixels through `recall`, and average where they overlap.

    `recall` changes cues in place: patches along the `axes`, which are columns of `basis`.
    It returns how much each is to count.
    With a (height, width) mask of `wanted` pixels, patches that hold none are skipped.
    """
    margin = SIDE // 2
    margins = (margin, margin), (margin, margin)
    padded = np.pad(image, (*margins, (0, 0)), "reflect")
    rows, columns = np.subtract(padded.shape[:2], SIDE - 1)
    phases = _SHEAR[every] * np.arange(rows) % every
    chosen = np.arange(columns) % every == phases[:, None]
    if wanted is not None:
        chosen &= _touching(np.pad(wanted, margins))

    back, bell = axes.T.copy(), window(SIDE)

    def band(part: slice) -> tuple[int, np.ndarray, np.ndarray]:
        strip = padded[part.start : part.stop + SIDE - 1]
        corners = np.argwhere(chosen[part]).copy()
        total, weight = np.zeros_like(strip), np.zeros(strip.shape[:2], np.float32)
        trust = recall(cues := projected(strip, corners, axes))
        for chunk in slices(len(cues), _CHUNK):
            scatter(total, weight, cues[chunk] @ back, corners[chunk], trust[chunk], bell)
        return part.start, total, weight

    parts = bands(rows, max(1, _BAND * rows // max(np.count_nonzero(chosen), 1)))
    return merged(padded, spread(band, parts))[margin:-margin, margin:-margin]


def bands(rows: int, most: int) -> list[slice]:
    """An even number of equal bands. It is the same on any machine, so the result is too."""
    return shares(rows, most, cores=2)


def principal_axes(colours: np.ndarray) -> np.ndarray:
    """Columns along which (pixels, channels) colours vary independently, the least first."""
    centred = colours - colours.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1]


def projected(image: np.ndarray, corners: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The patches at the corners, along the axes."""
    cues = np.empty((len(corners), axes.shape[1]), np.float32)
    for chunk in slices(len(corners), _CHUNK):
        np.matmul(gather(image, corners[chunk], SIDE), axes, out=cues[chunk])
    return cues


def merged(image: np.ndarray, parts: list[tuple[int, np.ndarray, np.ndarray]]) -> np.ndarray:
    """The weighted mean of bands, each a first row, sums and weights; `image` where none reach."""
    total, weight = np.zeros_like(image), np.zeros(image.shape[:2], np.float32)
    for start, sums, weights in parts:
        total[start : start + len(sums)] += sums
        weight[start : start + len(sums)] += weights
    _divide(total, weight, image)
    return total


def _touching(mask: np.ndarray) -> np.ndarray:
    """For each corner, whether its patch holds a true pixel."""
    for step in 1, 2, 4:
        mask = mask[step:] | mask[:-step]
        mask = mask[:, step:] | mask[:, :-step]
    return mask


@kernel
def _divide(total: np.ndarray, weight: np.ndarray, otherwise: np.ndarray) -> None:
    for y in range(total.shape[0]):
        for x in range(total.shape[1]):
            for c in range(total.shape[2]):
                share = weight[y, x]
                total[y, x, c] = total[y, x, c] / share if share > 0 else otherwise[y, x, c]


@kernel
def gather(image: np.ndarray, corners: np.ndarray, side: int) -> np.ndarray:
    """The flat patches whose top left pixels are the (row, column) `corners`."""
    _, width, channels = image.shape
    values, run = image.ravel(), side * channels
    patches = np.empty((len(corners), side * run), np.float32)
    flat = patches.ravel()
    for n in range(len(corners)):
        for row in range(side):
            start = ((corners[n, 0] + row) * width + corners[n, 1]) * channels
            _copy(flat, (n * side + row) * run, values, start, run)
    return patches


@kernel
def scatter(
    total: np.ndarray,
    weight: np.ndarray,
    patches: np.ndarray,
    corners: np.ndarray,
    trust: np.ndarray,
    bell: np.ndarray,
) -> None:
    """Add the patches to `total`, weighted by `trust` and `bell`, and those to `weight`."""
    _, width, channels = total.shape
    side, sums, weights, flat = len(bell), total.ravel(), weight.ravel(), patches.ravel()
    narrow, run = bell.ravel(), side * channels
    wide = np.repeat(narrow, channels)
    for n in range(len(corners)):
        share = trust[n]
        for row in range(side):
            at = (corners[n, 0] + row) * width + corners[n, 1]
            into, given = np.uint64(at * channels), np.uint64((n * side + row) * run)
            for i in range(np.uint64(run)):
                sums[into + i] += share * wide[np.uint64(row * run) + i] * flat[given + i]
            for i in range(np.uint64(side)):
                weights[np.uint64(at) + i] += share * narrow[np.uint64(row * side) + i]


@inlined
def _copy(target: np.ndarray, to: int, source: np.ndarray, start: int, count: int) -> None:
    # Unsigned indices need no check for wrapping, which would stop the loop from vectorising.
    for i in range(np.uint64(count)):
        target[np.uint64(to) + i] = source[np.uint64(start) + i]
