"""Bounded memory for images of any size: tiles to work on, and crops to measure."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

#: Values in a tile, less its margins.
TILE = 3 * 1792**2
#: As far as any step looks, so that a tile's edge does not show.
_MARGIN = 64
_CROP, _CROPS = 128, 8

Area = tuple[slice, slice]


class Tile(NamedTuple):
    #: Where it lies in the image, with its margins and without.
    outer: Area
    own: Area
    #: Where `own` lies within `outer`.
    inner: Area


def tiles(shape: tuple[int, ...]) -> Iterator[Tile]:
    height, width, channels = shape
    pixels = max(TILE // channels, (2 * _MARGIN) ** 2)
    tall = min(height, max(int(pixels**0.5), pixels // width))
    for rows, columns in product(_spans(height, tall), _spans(width, pixels // tall)):
        yield Tile(*zip(rows, columns, strict=True))


def _spans(length: int, longest: int) -> Iterator[tuple[slice, slice, slice]]:
    even = -(-length // -(-length // longest))
    step = -(-even // 32) * 32  # keeps the patches of every scale in step between tiles
    for start in range(0, length, step):
        first = max(0, start - _MARGIN)
        inner = slice(start - first, start - first + step)
        yield slice(first, start + step + _MARGIN), slice(start, start + step), inner


def crops(image: np.ndarray) -> np.ndarray:
    """A (crops, height, width, channels) stack of up to a megapixel, from all over the image."""
    spans = []
    for length in image.shape[:2]:
        starts = np.linspace(0, length - _CROP, _CROPS).astype(int) // 8 * 8
        apart = [slice(start, start + _CROP) for start in starts]
        spans.append(apart if length > _CROP * _CROPS else [slice(None)])
    return np.stack([image[area] for area in product(*spans)])
