"""An image's noise: measured or given, with the scale on which it is even."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learning.denoising import brightness, spectrum
from learning.denoising.blocks import Blocks
from learning.denoising.brightness import KNOTS, Curve
from learning.denoising.levels import is_two_valued

#: The memory knows nothing finer than a grey level, so fainter noise than this is magnified.
_FAINTEST = 2
#: The faintest noise that float32 resolves.
_RESOLUTION = 1e-3
#: A block that is clipped more than this says little about its noise.
_MOST_CLIPPED = 0.7


class Noise(NamedTuple):
    #: To the scale on which the noise is even and contrasts are like a photo's, and back.
    even: Curve
    back: Curve
    #: On that scale; see `spectrum.RINGS`.
    spectrum: np.ndarray
    #: The standard deviation at a typical brightness, in grey levels.
    sigma: float
    by_brightness: bool
    clipped: bool


class Sample(NamedTuple):
    """Crops of an image in grey levels of 8 bits, from 0 to `top`."""

    crops: np.ndarray
    refilled: np.ndarray
    top: float
    #: Values were rounded to multiples of this. Noise that is no stronger does not count.
    step: float

    def blocks(self, ends: Sequence[float] = (), step: int = 1) -> Blocks:
        return Blocks.of(self.crops, ends, self.refilled, step)

    def quiet_channels(self) -> list[int]:
        blocks = self.blocks(step=12)
        enough = len(blocks.pixels) >= spectrum.FEWEST_BLOCKS
        return np.flatnonzero(spectrum.quiet_channels(blocks)).tolist() if enough else []


def noise_of(sample: Sample, sigma: float | None) -> Noise | None:
    """None if there is none. `sigma` is that of white noise, in grey levels, if it is known."""
    crops, _, top, step = sample
    grid, photon = np.linspace(0, top, KNOTS), _photon(crops, top)
    clipped = _is_clipped(crops, 0) and not photon, _is_clipped(crops, top)
    stretches = np.ones((crops.shape[3], KNOTS))
    if sigma is not None:
        variances = np.full((len(spectrum.RINGS), len(stretches)), sigma**2)
        return _noise(sample, grid, stretches, variances, clipped) if sigma > _RESOLUTION else None

    blocks = sample.blocks(np.compress(clipped, [0, top]).tolist())
    # In a 1-bit picture, specks cannot be told from dithering or from full stops.
    if len(blocks.pixels) < spectrum.FEWEST_BLOCKS or is_two_valued(crops, top):
        return None
    if photon and spectrum.is_poisson(blocks, photon):  # too few to pass for Gaussian noise
        levels = photon * (grid + 0.375 * photon)
        usual = np.interp(np.median(blocks.means()), grid, levels)
        stretches *= np.sqrt(usual / levels)
        variances = np.full((len(spectrum.RINGS), len(stretches)), usual)
        step = 0
    elif (blotches := spectrum.smeared(blocks, sample.blocks(step=8))) is not None:
        variances, clipped = blotches, (False, False)  # the camera has flattened what it clipped
    elif spectrum.is_drawn(blocks):
        return None
    else:
        blocks = spectrum.without_clean_parts(blocks)
        stretches, variances = _evened(
            blocks.chosen(blocks.clipped.max(axis=1) <= _MOST_CLIPPED), grid
        )
    # What varies over so much of the range is a halftone or a test pattern.
    most = top * (0.4 if spectrum.is_white(variances) else 0.2)
    if not max(step, _RESOLUTION) < spectrum.at_scale(variances, 0).mean() ** 0.5 < most:
        return None
    # In steps of 2% in sigma, so that images often share the memory's tuned cells.
    steps = np.round(np.log(np.maximum(variances, 1e-12)) / np.log(1.04))
    return _noise(sample, grid, stretches, 1.04**steps, clipped)


def _noise(
    sample: Sample,
    grid: np.ndarray,
    stretches: np.ndarray,
    variances: np.ndarray,
    clipped: tuple[bool, bool],
) -> Noise:
    sigma = float(spectrum.at_scale(variances, 0).mean() ** 0.5)
    span = brightness.evening(grid, stretches).values.max()
    gain = 2 ** (np.floor(2 * np.log2(max(1, 255 / span, _FAINTEST / sigma))) / 2)
    even = brightness.evening(grid, gain * stretches)
    back = brightness.undoing(even, sigma / stretches, clipped)
    # Where most blocks are clipped, as on white paper, less noise is left than there was.
    shares = sample.blocks(np.compress(clipped, [0, sample.top]).tolist(), step=16).clipped
    variances = variances * (1 - min(np.median(shares), 0.5) if shares.size else 1)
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
