"""The whole way from a noisy image to a clean one: refill, measure the noise, recall."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learning.denoising import scales, self_memory, spectrum
from learning.denoising.impulses import Impulses
from learning.denoising.memory import PatchMemory, Recalls, suited
from learning.denoising.noise import Noise, noise_of
from learning.denoising.patches import cosines
from learning.denoising.refilling import refilled
from learning.denoising.self_memory import Pass
from learning.denoising.tiles import crops, tiles
from learning.errors import look_up


class Quality(NamedTuple):
    #: One patch in so many pixels is recalled.
    every: int
    #: The passes of self-memory, for grey images and for the others.
    grey: tuple[Pass, ...] = ()
    colour: tuple[Pass, ...] = ()


QUALITIES = {
    "instant": Quality(8),
    "fast": Quality(
        8,
        grey=(Pass(10, 80, 8, 48, 0.6), Pass(7, 64, 6, 48, 0.8)),
        colour=(Pass(7, 56, 8, 56, 0.55), Pass(4, 32, 4, 40, 0.7)),
    ),
}


@dataclass(frozen=True)
class Estimate:
    """What was found in an image."""

    #: The standard deviation of the noise that was removed, in the image's units. 0 if none.
    sigma: float = 0
    #: Whether neighbouring pixels share their noise, or it differs between brightness and colour.
    correlated: bool = False
    #: Whether it varies with brightness, as photon noise does.
    by_brightness: bool = False
    #: Whether clipping at black or white was corrected for.
    clipped: bool = False
    #: The share of values that were refilled: impulses, dead pixels, and those masked.
    refilled: float = 0


class Levels(NamedTuple):
    """The map from an image's values to grey levels of 8 bits, in which the work is done."""

    low: float
    high: float
    #: One grey level.
    unit: float

    @classmethod
    def of(cls, image: np.ndarray, white: float, missing: np.ndarray | None = None) -> "Levels":
        """An image that uses little of the range up to `white`, or far more, is stretched."""
        values = image if missing is None else image[~missing]
        low, high = float(values.min()), float(values.max())
        usual = white / 8 < high - low < 4 * white or (white == 255 and high - low < 1024)
        return cls(low, high, white / 255 if usual else high / 255 - low / 255 or 1)

    @property
    def top(self) -> float:
        return float(self.to_grey(np.array([self.high]))[0])

    def to_grey(self, values: np.ndarray) -> np.ndarray:
        grey = np.empty(values.shape, np.float32)
        for row in range(len(values)):  # in float64, which an offset may need, but never whole
            grey[row] = (values[row].astype(float) - self.low) / self.unit
        return grey

    def from_grey(self, grey: np.ndarray, dtype: np.dtype) -> np.ndarray:
        values = np.empty(grey.shape, dtype)
        for row in range(len(grey)):
            own = (grey[row].astype(float) * self.unit + self.low).clip(self.low, self.high)
            values[row] = own if dtype.kind == "f" else np.rint(own)
        return values


def denoise(
    image: np.ndarray,
    white: float,
    sigma: float | None = None,
    quality: str = "fast",
    memory: PatchMemory | None = None,
    missing: np.ndarray | None = None,
) -> tuple[np.ndarray, Estimate]:
    """A new (height, width, channels) image of the same type, whose range is `white` wide."""
    settings = look_up("quality", quality, QUALITIES)
    if image.shape[2] == 3 and (memory is None or memory.channels == 1) and _is_grey(image):
        holes = None if missing is None else missing.any(axis=2, keepdims=True)
        clean, estimate = denoise(image[..., :1], white, sigma, quality, memory, holes)
        return clean.repeat(3, axis=2), estimate

    recalls = suited(memory, image.shape[2])
    whole, share = _refilled(image, white, missing, recalls, find_impulses=sigma != 0)
    levels, noise = Levels.of(whole, white), None
    sample = levels.to_grey(crops(whole))
    if levels.top and sigma != 0 and (sigma or not _is_two_valued(sample, levels.top)):
        noise = noise_of(sample, levels.top, sigma and min(sigma / levels.unit, 1e4))
    if noise is None:
        return whole.copy() if whole is image else whole, Estimate(refilled=share)

    clean = np.empty(image.shape, image.dtype)
    for tile in tiles(image.shape):
        evened = noise.even(levels.to_grey(whole[tile.outer]))
        state = _recalled(evened, noise, recalls, settings)[tile.inner]
        clean[tile.own] = levels.from_grey(noise.back(state), image.dtype)
    correlated = bool(noise.spectrum.max() > 1.5 * noise.spectrum.min())
    found = sigma or noise.sigma * levels.unit
    return clean, Estimate(found, correlated, noise.by_brightness, noise.clipped, share)


def _recalled(noisy: np.ndarray, noise: Noise, memory: Recalls, quality: Quality) -> np.ndarray:
    spectra = [spectrum.at_scale(noise.spectrum, n) for n in range(memory.scales)]
    state = scales.recalled(noisy, memory, spectra, quality.every)
    passes = quality.grey if noisy.shape[2] == 1 else quality.colour
    if not (passes and memory.self_memory and noise.is_white):
        return state
    sigmas = np.sqrt(noise.spectrum.mean(axis=0))
    axes = cosines(len(sigmas)).T / np.maximum(sigmas, sigmas.max() / 4)
    return self_memory.refined(noisy, state, axes, passes)


def _refilled(
    image: np.ndarray,
    white: float,
    missing: np.ndarray | None,
    memory: Recalls,
    find_impulses: bool,
) -> tuple[np.ndarray, float]:
    """The image with its holes and impulses refilled, and their share. Itself if it has none."""
    levels, impulses = Levels.of(image, white, missing), None

    def grey(values: np.ndarray, holes: np.ndarray | None) -> np.ndarray:
        middle = values.dtype.type(levels.low / 2 + levels.high / 2)
        return levels.to_grey(values if holes is None else np.where(holes, middle, values))

    if find_impulses and levels.top:
        sample = grey(crops(image), None if missing is None else crops(missing))
        if not _is_two_valued(sample, levels.top):
            impulses = Impulses.measured(sample, levels.top)

    whole, count = image, 0
    for tile in tiles(image.shape):
        given = None if missing is None else missing[tile.outer]
        values = grey(image[tile.outer], given)
        holes = np.zeros(values.shape, bool) if given is None else given
        holes = holes | impulses.found(values) if impulses else holes
        if (own := holes[tile.inner]).any():
            whole, count = image.copy() if whole is image else whole, count + int(own.sum())
            state = refilled(values, holes, memory)[tile.inner]
            np.copyto(whole[tile.own], levels.from_grey(state, image.dtype), where=own)
    return whole, count / image.size


def _is_grey(image: np.ndarray) -> bool:
    return all(np.all(row[:, :2] == row[:, 1:]) for row in image)


def _is_two_valued(sample: np.ndarray, top: float) -> bool:
    """In a 1-bit picture, specks cannot be told from dithering or from full stops."""
    return all(np.all((crop == 0) | (crop == np.float32(top))) for crop in sample)
