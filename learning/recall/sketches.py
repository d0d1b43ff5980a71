"""Patterns as short codes of bytes, by which a whole bank is scanned.

*Tones* are the means of a grid of cells. *Slopes* are the directions in which brightness rises
between cells, which another exposure, or a cover elsewhere, leaves alone. *Samples* are some
columns of a vector. A code comes with a cap for each byte: the most that it may cost, or 0 where
too little is known.

A *box* is (top, left, bottom, right): where the grid lies, in shares of the picture's sides.
"""

import numpy as np

from learning.recall.arithmetic import F
from learning.recall.lanes import LARGEST_CAP, RUN
from learning.runtime import kernel

WHOLE = np.array([[0.0, 0.0, 1.0, 1.0]])
_TONE_GRID, _TONE_CHANNELS = 8, 4


def tones(
    pictures: np.ndarray, known: np.ndarray, boxes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Codes and caps, (pictures x boxes, bytes), of (pictures, H, W, C) values from 0 to 1."""
    return _tone_bytes(*pooled(pictures, known, boxes, _TONE_GRID, _TONE_GRID))


@kernel
def samples(values: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = values.shape[1]
    count = min(size, max(32, size // 4), 256)
    shape = len(values), count + -count % RUN
    codes, caps = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for n in range(len(values)):
        for j in range(count):
            codes[n, j] = values[n, j * size // count] * 255 + 0.5
            caps[n, j] = known[n, j * size // count] * LARGEST_CAP
    return codes, caps


def slopes(
    greys: np.ndarray, known: np.ndarray, boxes: np.ndarray, grid: int
) -> tuple[np.ndarray, np.ndarray]:
    """Like `tones`, for pictures of one channel."""
    means, cover = pooled(greys, known, boxes, grid, grid)
    codes, caps = np.zeros((2, len(means), 2 * grid * (grid - 1)), np.uint8)
    _directions(means[..., 0], cover[..., 0], codes, caps)
    return codes, caps


def grey(pictures: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the channels, and whether it is known."""
    if pictures.shape[3] == 1:
        return pictures, known
    greys, seen = np.empty((2, *pictures.shape[:3], 1), F)
    flat = (-1, pictures.shape[3])
    _grey(pictures.reshape(flat), known.reshape(flat), greys.ravel(), seen.ravel())
    return greys, seen


def pooled(
    pictures: np.ndarray, known: np.ndarray, boxes: np.ndarray, down: int, across: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the known values in each cell, and the share of the cell that they cover."""
    count, height, _, channels = pictures.shape
    shape = count * len(boxes), down, across, channels
    means, cover = np.empty(shape, F), np.empty(shape, F)
    lines = count, height, -1
    _pool(pictures.reshape(lines), known.reshape(lines), boxes, means, cover)
    return means, cover


@kernel
def _tone_bytes(means: np.ndarray, cover: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, down, across, channels = means.shape
    stride = (channels + _TONE_CHANNELS - 1) // _TONE_CHANNELS
    shape = count, down * across * ((channels + stride - 1) // stride)
    codes, caps = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for n in range(count):
        j = 0
        for y in range(down):
            for x in range(across):
                for c in range(0, channels, stride):
                    codes[n, j] = min(max(means[n, y, x, c], 0), 1) * 255 + 0.5
                    caps[n, j] = min(3 * cover[n, y, x, c], 1) * 40
                    j += 1
    return codes, caps


@kernel
def _grey(pixels: np.ndarray, known: np.ndarray, greys: np.ndarray, seen: np.ndarray) -> None:
    for i in range(len(pixels)):
        total, least = F(0), F(1)
        for c in range(pixels.shape[1]):
            total += pixels[i, c]
            least = min(least, known[i, c])
        greys[i], seen[i] = total / F(pixels.shape[1]), least


@kernel
def _pool(
    pictures: np.ndarray, known: np.ndarray, boxes: np.ndarray, means: np.ndarray, cover: np.ndarray
) -> None:
    _, down, across, channels = means.shape
    height, length = pictures.shape[1:]
    width = length // channels
    sums, counts = np.empty(length, F), np.empty(length, F)
    for n in range(len(means)):
        picture, box = n // len(boxes), boxes[n % len(boxes)]
        tall, wide = (box[2] - box[0]) * height / down, (box[3] - box[1]) * width / across
        for row in range(down):
            top = box[0] * height + row * tall
            for i in range(length):
                sums[i] = counts[i] = 0
            for y in range(max(int(top), 0), min(int(np.ceil(top + tall)), height)):
                part = F((min(top + tall, y + 1) - max(top, y)) / (tall * wide))
                line, seen = pictures[picture, y], known[picture, y]
                for i in range(length):
                    sums[i] += part * seen[i] * line[i]
                    counts[i] += part * seen[i]
            for column in range(across):
                left = box[1] * width + column * wide
                for c in range(channels):
                    total = count = F(0)
                    for x in range(max(int(left), 0), min(int(np.ceil(left + wide)), width)):
                        part = F(min(left + wide, x + 1) - max(left, x))
                        total += part * sums[np.uintp(x * channels + c)]
                        count += part * counts[np.uintp(x * channels + c)]
                    means[n, row, column, c] = total / max(count, F(1e-9))
                    cover[n, row, column, c] = count


@kernel
def _directions(means: np.ndarray, cover: np.ndarray, codes: np.ndarray, caps: np.ndarray) -> None:
    grid, half = means.shape[1], LARGEST_CAP // 2
    rises = np.empty(2 * (grid - 1) ** 2, F)
    for n in range(len(means)):
        m, seen, fullest, power, cells = means[n], cover[n], F(0), F(0), 0
        for y in range(grid):
            for x in range(grid):
                fullest = max(fullest, seen[y, x])
        for y in range(grid - 1):
            for x in range(grid - 1):
                at = 2 * (y * (grid - 1) + x)
                rises[at], rises[at + 1] = m[y + 1, x + 1] - m[y, x], m[y + 1, x] - m[y, x + 1]
                if (
                    min(seen[y, x], seen[y + 1, x], seen[y, x + 1], seen[y + 1, x + 1])
                    > fullest / 4
                ):
                    caps[n, at] = caps[n, at + 1] = LARGEST_CAP
                    power += abs(rises[at]) + abs(rises[at + 1])
                    cells += 1
        faint = (F(0.15) * power / F(max(cells, 1))) ** 2 + F(1e-12)
        for at in range(0, len(rises), 2):
            scale = F(half) / np.sqrt(rises[at] ** 2 + rises[at + 1] ** 2 + faint)
            codes[n, at] = half + 1.5 + rises[at] * scale
            codes[n, at + 1] = half + 1.5 + rises[at + 1] * scale
