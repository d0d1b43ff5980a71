"""An image's noise: measured or given, with the scale on which it is even."""

from typing import NamedTuple

import numpy as np

from learning.denoising import brightness, spectrum
from learning.denoising.blocks import Blocks
from learning.denoising.brightness import KNOTS, Curve

#: The memory knows nothing finer than a grey level, so fainter noise than this is magnified.
_FAINTEST = 2
#: A block that is clipped more than this says little about its noise.
_MOST_CLIPPED = 0.7


class Noise(NamedTuple):
    #: To the scale on which the noise is even and contrasts are like a photo's, and back.
    even: Curve
    back: Curve
    #: On that scale; see `spectrum.RINGS`.
    spectrum: np.ndarray
    #: The standard deviation at a typical brightness, in the units of the image.
    sigma: float
    by_brightness: bool
    clipped: bool


def noise_of(crops: np.ndarray, top: float, step: float, sigma: float | None) -> Noise | None:
    """None if there is none. Values are in grey levels of 8 bits, from 0 to `top`.

    They were rounded to multiples of `step`, and noise that is no stronger does not count.
    """
    grid, photon = np.linspace(0, top, KNOTS), _photon(crops, top)
    clipped = _is_clipped(crops, 0) and not photon, _is_clipped(crops, top)
    stretches = np.ones((crops.shape[3], KNOTS))
    if sigma is not None:
        variances = np.full((len(spectrum.RINGS), len(stretches)), max(sigma, 1e-2) ** 2)
        return _noise(grid, stretches, variances, clipped)

    blocks = Blocks.of(crops, np.compress(clipped, [0, top]).tolist())
    if len(blocks.pixels) < spectrum.FEWEST_BLOCKS:
        return None
    if photon and spectrum.is_poisson(blocks, photon):  # too few to pass for Gaussian noise
        levels = photon * (grid + 0.375 * photon)
        usual = np.interp(np.median(blocks.means()), grid, levels)
        stretches *= np.sqrt(usual / levels)
        variances = np.full((len(spectrum.RINGS), len(stretches)), usual)
    elif spectrum.is_drawn(blocks):
        return None
    elif (blotches := spectrum.smeared(blocks, Blocks.of(crops, [], step=8))) is not None:
        variances = blotches
        clipped = False, False  # the camera has flattened what it clipped
    else:
        blocks = blocks.chosen(blocks.clipped.max(axis=1) <= _MOST_CLIPPED)
        stretches, variances = _evened(blocks, grid)
    if spectrum.at_scale(variances, 0).mean() < max(step, 0.05) ** 2:
        return None
    # In steps of 2% in sigma, so that images often share the memory's tuned cells.
    steps = np.round(np.log(np.maximum(variances, 1e-9)) / np.log(1.04))
    return _noise(grid, stretches, 1.04**steps, clipped)


def _noise(
    grid: np.ndarray, stretches: np.ndarray, variances: np.ndarray, clipped: tuple[bool, bool]
) -> Noise:
    sigma = float(spectrum.at_scale(variances, 0).mean() ** 0.5)
    span = brightness.evening(grid, stretches).values.max()
    gain = 2 ** max(0, np.floor(2 * np.log2(max(255 / span, _FAINTEST / sigma))) / 2)
    even = brightness.evening(grid, gain * stretches)
    back = brightness.undoing(even, sigma / stretches, clipped)
    variances = gain**2 * np.maximum(variances, variances.max() / 1000)
    return Noise(even, back, variances, sigma, bool(np.ptp(stretches, axis=1).any()), any(clipped))


def _evened(blocks: Blocks, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How to stretch each brightness so that the noise is even, and its spectrum then."""
    variances = spectrum.measured(blocks)
    levels = brightness.variances(blocks, grid, white=variances[2, 0] <= 2 * variances[-1, 0])
    if not np.ptp(levels):
        return np.ones_like(levels), variances
    pairs = zip(blocks.means().T, levels, strict=True)
    stretches = np.sqrt(np.median([np.interp(means, grid, own) for means, own in pairs]) / levels)
    evened = brightness.evening(grid, stretches)(blocks.pixels.mT).mT
    return stretches, spectrum.measured(blocks._replace(pixels=np.ascontiguousarray(evened)))


def _is_clipped(crops: np.ndarray, end: float) -> bool:
    return bool(np.count_nonzero(crops == np.float32(end)) > 4 + crops.size / 5000)


def _photon(crops: np.ndarray, top: float) -> float:
    """The step of one count, if black is a count of none and not a clipped value; else 0."""
    black = crops == 0
    beside = crops[:, :, 1:][black[:, :, :-1] & ~black[:, :, 1:]]
    if len(beside) < crops.size / 1000:
        return 0
    step, usual = np.quantile(beside, [0.03, 0.5])
    return float(step) if usual < 3.5 * step and step < top / 3 else 0
