"""The whole way from a noisy image to a clean one: refill, measure the noise, recall."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learning.denoising import scales, self_memory, spectrum
from learning.denoising.impulses import Impulses
from learning.denoising.levels import Levels, is_grey, is_two_valued
from learning.denoising.memory import PatchMemory, Recalls, Unmixed, built_in, suited
from learning.denoising.noise import Sample, noise_of
from learning.denoising.patches import cosines
from learning.denoising.refilling import refilled
from learning.denoising.self_memory import Pass
from learning.denoising.tiles import crops, tiles
from learning.errors import look_up


class Quality(NamedTuple):
    #: One patch in so many pixels is recalled, where no self-memory follows.
    every: int
    #: The passes of self-memory, for grey images and for the others.
    grey: tuple[Pass, ...] = ()
    colour: tuple[Pass, ...] = ()


QUALITIES = {
    "instant": Quality(10),
    "fast": Quality(
        5,
        grey=(Pass(10, 80, 8, 48, 0.6, 3), Pass(7, 64, 6, 48, 0.8, 3)),
        colour=(Pass(7, 56, 8, 56, 0.55, 1.2), Pass(4, 32, 4, 40, 0.7, 0.8)),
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
    if image.shape[2] == 3 and (memory is None or memory.channels == 1) and is_grey(image):
        # Where one channel is known, all are.
        holes = None if missing is None else np.atleast_3d(missing.all(axis=2))
        clean, estimate = denoise(image[..., :1], white, sigma, quality, memory, holes)
        return clean.repeat(3, axis=2), estimate

    recalls = suited(memory, image.shape[2])
    whole, holes = _refilled(image, white, missing, recalls, find_impulses=sigma != 0)
    clean, estimate = _without_noise(whole, holes, white, sigma, settings, memory)
    share = float(np.count_nonzero(holes) / holes.size)
    return clean.copy() if clean is image else clean, replace(estimate, refilled=share)


def _without_noise(
    image: np.ndarray,
    refilled: np.ndarray,
    white: float,
    sigma: float | None,
    settings: Quality,
    memory: PatchMemory | None,
) -> tuple[np.ndarray, Estimate]:
    """The image itself if it has none."""
    cropped, channels = crops(image), image.shape[2]
    levels = Levels.of(image, white).without_outliers(cropped)
    if sigma == 0 or not levels.top:
        return image, Estimate()
    step = 0 if image.dtype.kind == "f" else 1 / levels.unit
    sample = Sample(levels.to_grey(cropped), crops(refilled), levels.top, step)
    recalls = suited(memory, channels)
    separable = channels > 1 and (memory is None or memory.channels == 1)
    if sigma is None and separable and (quiet := sample.quiet_channels()):
        clean = np.empty(image.shape, image.dtype)
        # The report is that of the noisy channels, which come last.
        for own in *([c] for c in quiet), [c for c in range(channels) if c not in quiet]:
            clean[..., own], estimate = _without_noise(
                image[..., own], refilled[..., own], white, None, settings, memory
            )
        return clean, estimate
    noise = noise_of(sample, sigma and min(sigma / levels.unit, 1e4))
    if noise is None:
        return image, Estimate()

    spans = noise.even.values[:, -1]
    if memory is None and spans.max() > 1.6 * spans.min():  # evened, its colours are no photo's
        recalls = Unmixed(built_in(1))
    reach = 6 * float(spectrum.at_scale(noise.spectrum, 0).mean()) ** 0.5
    clean = np.empty(image.shape, image.dtype)
    for tile in tiles(image.shape):
        evened = noise.even(levels.to_grey(image[tile.outer]))
        state = recalled(evened, noise.spectrum, recalls, settings)
        # No noise explains a larger change, which comes of a contrast that the memory never saw.
        state -= evened
        state.clip(-reach, reach, out=state)
        state += evened
        clean[tile.own] = levels.from_grey(noise.back(state[tile.inner]), image.dtype)
        np.copyto(clean[tile.own], image[tile.own], where=levels.beyond(image[tile.own]))
    correlated = bool(noise.spectrum.max() > 1.5 * noise.spectrum.min())
    found = sigma or noise.sigma * levels.unit
    return clean, Estimate(found, correlated, noise.by_brightness, noise.clipped)


def recalled(noisy: np.ndarray, noise: np.ndarray, memory: Recalls, quality: Quality) -> np.ndarray:
    """For an image in grey levels, whose noise has the same spectrum all over."""
    passes = quality.grey if noisy.shape[2] == 1 else quality.colour
    spectra = [spectrum.at_scale(noise, n) for n in range(memory.scales)]
    if not (passes and memory.self_memory and spectrum.is_white(noise)):
        return scales.recalled(noisy, memory, spectra, quality.every)
    guide = scales.recalled(noisy, memory, spectra, every=8)
    sigmas = np.sqrt(noise.mean(axis=0))
    axes = cosines(len(sigmas)).T / np.maximum(sigmas, sigmas.max() / 4)
    return self_memory.refined(noisy, guide, axes, passes)


def _refilled(
    image: np.ndarray,
    white: float,
    missing: np.ndarray | None,
    memory: Recalls,
    find_impulses: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The image with its holes and impulses refilled, or itself; and where they were."""
    levels, impulses = Levels.of(image, white, missing), None

    def grey(values: np.ndarray, holes: np.ndarray | None) -> np.ndarray:
        middle = values.dtype.type(levels.low / 2 + levels.high / 2)
        return levels.to_grey(values if holes is None else np.where(holes, middle, values))

    if find_impulses and levels.top:
        sample = grey(crops(image), None if missing is None else crops(missing))
        if not is_two_valued(sample, levels.top):
            impulses = Impulses.measured(sample, levels.top)

    whole, where = image, np.zeros(image.shape, bool)
    for tile in tiles(image.shape):
        given = None if missing is None else missing[tile.outer]
        values = grey(image[tile.outer], given)
        holes = np.zeros(values.shape, bool) if given is None else given
        holes = holes | impulses.found(values) if impulses else holes
        if (own := holes[tile.inner]).any():
            whole, where[tile.own] = image.copy() if whole is image else whole, own
            state = refilled(values, holes, memory)[tile.inner]
            np.copyto(whole[tile.own], levels.from_grey(state, image.dtype), where=own)
    return whole, where
