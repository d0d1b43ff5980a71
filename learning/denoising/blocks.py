"""Blocks of an image in which to measure its noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learning.denoising.patches import SIDE, basis, gather

#: Cycles a pixel of each of a block's frequencies.
FREQUENCY = np.hypot(*np.mgrid[:SIDE, :SIDE]).ravel() / (2 * SIDE)
#: Bands of frequencies. Pictures fade towards the top one, where white noise does not.
MIDDLE, TOP = (FREQUENCY > 0.1) & (FREQUENCY < 0.3), FREQUENCY > 0.42
_COUNT = 8000


def _windows() -> np.ndarray:
    """Pieces of 16 pixels that fit between letters and lines: pairs of rows or columns, squares."""
    masks = np.zeros((23, SIDE, SIDE), np.float32)
    for n in range(7):
        masks[n, n : n + 2] = masks[7 + n, :, n : n + 2] = 1
    for n, (y, x) in enumerate(np.ndindex(3, 3), 14):
        masks[n, 2 * y : 2 * y + 4, 2 * x : 2 * x + 4] = 1
    return masks.reshape(len(masks), -1).T / 16


class Blocks(NamedTuple):
    #: (blocks, channels, 64) values.
    pixels: np.ndarray
    #: (blocks, channels): the share of values that were clipped at black or white.
    clipped: np.ndarray
    #: (blocks, channels): the share that are the image's own, and not refilled.
    own: np.ndarray

    @classmethod
    def of(
        cls, crops: np.ndarray, ends: Sequence[float], refilled: np.ndarray, step: int = 1
    ) -> Blocks:
        """Blocks from all over, without constant ones such as borders and burnt-out skies.

        Values at the `ends` count as clipped, and `refilled` ones have no noise. Corners lie on a
        grid of `step` pixels.
        """
        count, height, width, channels = crops.shape
        room = count, max(0, (height - SIDE) // step + 1), max(0, (width - SIDE) // step + 1)
        places = np.prod(room)
        wanted = min(places // 4 if step == 1 else places, _COUNT * 3 // max(3, channels) + 200)
        crop, y, x = np.unravel_index(np.linspace(0, places - 1, wanted).astype(int), room)
        corners = np.stack([crop * height + step * y, step * x], axis=1)

        def taken(values: np.ndarray) -> np.ndarray:
            flat = gather(values.reshape(-1, width, channels), corners, SIDE)
            return np.ascontiguousarray(flat.reshape(-1, SIDE**2, channels).mT)

        pixels, own = taken(crops), np.ones((wanted, channels), np.float32)
        useful = np.any(pixels != pixels[..., :1], axis=(1, 2))
        if wanted and refilled.any():
            own -= taken(refilled.astype(np.float32)).mean(axis=2)
            useful &= own.min(axis=1) >= max(np.quantile(own.min(axis=1), 0.7) - 0.15, 0.2)
        pixels = pixels[useful]
        at_an_end = sum((pixels == np.float32(end) for end in ends), np.zeros(pixels.shape, "u1"))
        return cls(pixels, at_an_end.mean(axis=2, dtype=np.float32), own[useful])

    def chosen(self, which: np.ndarray) -> Blocks:
        return Blocks(*(part[which] for part in self))

    def means(self) -> np.ndarray:
        return self.pixels.mean(axis=2)

    def deviations(self) -> np.ndarray:
        """The values less their mean, spread as they were before clipping and refilling."""
        from scipy.special import ndtr, ndtri  # slow to import

        z = ndtri(1 - np.arange(1, 52) / 64)
        density, above = np.exp(-z * z / 2) / np.sqrt(2 * np.pi), ndtr(-z)
        left = 1 - above - z * density + z * z * above - (z * above - density) ** 2
        widening = np.r_[1, left**-0.5].astype(np.float32)
        factors = widening.take((self.clipped * 64).astype(int), mode="clip") / np.sqrt(self.own)
        return (self.pixels - self.means()[..., None]) * factors[..., None]

    def quietest(self) -> np.ndarray:
        """The variance of each block's calmest piece, scaled to be true of white noise."""
        flat, windows = self.deviations().reshape(-1, SIDE**2), _windows()
        variances = windows.T @ (flat * flat).T - (windows.T @ flat.T) ** 2
        # Measured medians: clipping leaves noise patchy, and so some piece calmer.
        typical = 0.45 * (1 - 2.6 * np.minimum(self.clipped, 0.65) ** 3)
        return variances.min(axis=0).reshape(self.clipped.shape).clip(0) / typical


def frequencies(deviations: np.ndarray) -> np.ndarray:
    """(blocks, channels, 64) values as frequencies, channel by channel."""
    return (deviations.reshape(-1, SIDE**2) @ basis(1)).reshape(deviations.shape)
