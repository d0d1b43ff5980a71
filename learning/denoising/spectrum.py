"""How strong an image's noise is at each frequency, along each colour axis.

Reading detail as noise does more harm than missing some noise, so each kind of noise is believed
only as far as the image shows its signature.
"""

from typing import Any

import numpy as np

from learning.denoising import blocks as measure
from learning.denoising.blocks import FREQUENCY, MIDDLE, TOP, Blocks
from learning.denoising.patches import SIDE, cosines

#: A spectrum is a (rings, colour axes) array of variances at these frequencies.
RINGS = np.array([0.07, 0.14, 0.22, 0.3, 0.39, 0.52])
_RING = np.abs(FREQUENCY[:, None] - RINGS).argmin(axis=1)
#: Two interleaved halves of the frequencies.
_EVEN = np.add.outer(np.arange(SIDE), np.arange(SIDE) // 2).ravel() % 2 == 0
FEWEST_BLOCKS = 60


def at_scale(spectrum: np.ndarray, halvings: int) -> np.ndarray:
    """The (64, axes) variances of a patch's frequencies, in an image halved so often."""
    finest = FREQUENCY / 2**halvings
    return np.stack([np.interp(finest, RINGS, axis) for axis in spectrum.T], axis=1) / 4**halvings


def is_white(spectrum: np.ndarray) -> bool:
    return bool(np.all(spectrum.max(axis=0) <= 2 * spectrum.min(axis=0)))


def is_drawn(blocks: Blocks) -> bool:
    """Whether even the calmer blocks have perfectly flat parts, as clean print and drawings do."""
    spread = blocks.pixels.var(axis=2).mean(axis=1)
    calmer = np.flatnonzero(spread <= np.median(spread))[::4]
    return bool(
        np.mean(blocks.chosen(calmer).quietest().mean(axis=1) < 1e-4 * spread[calmer]) > 0.6
    )


def without_clean_parts(blocks: Blocks) -> Blocks:
    """If most blocks have one level of noise, without those far below it, as of a caption."""
    power = _power(blocks.deviations())
    if np.median(blocks.quietest().mean(axis=1) / power.mean(axis=(1, 2))) < 0.4:
        return blocks  # most are print or texture, and the noise is in the others
    for band, spread in (TOP, 1.5), (MIDDLE, 1.9):
        level = power[..., band].mean(axis=(1, 2))
        lower, upper = np.quantile(level, [0.4, 0.7])
        if upper < spread * lower:
            return blocks.chosen(level > lower / 8)
    return blocks


def quiet_channels(blocks: Blocks) -> np.ndarray:
    """Which channels are empty, or so much cleaner than another that they are best kept apart."""
    power = measure.frequencies(blocks.deviations()) ** 2
    top = np.quantile(power[..., TOP].mean(axis=2), 0.4, axis=0)
    middle = np.quantile(power[..., MIDDLE].mean(axis=2), 0.1, axis=0)
    # At the top alone, a Bayer sensor's green differs as much from its other colours.
    quiet = (4 * top < top.max()) & (1.5 * middle < middle[top.argmax()])
    for c in np.flatnonzero(quiet & (16 * top > top.max())):  # what it has may be detail
        quiet[c] = 16 * measured(Blocks(*(part[:, [c]] for part in blocks)))[-1, 0] < top.max()
    return quiet


def measured(blocks: Blocks) -> np.ndarray:
    """The spectrum of the blocks' noise, as far as it is Gaussian."""
    count, channels, _ = blocks.pixels.shape
    if count < FEWEST_BLOCKS:
        return np.zeros((len(RINGS), channels))
    power = _power(blocks.deviations())
    few = max(FEWEST_BLOCKS // 2, count // 20)
    floor, above = _floors(power, few)

    # Dense print leaves no block blank, but its gaps still show how little noise there is.
    calm = blocks.chosen(np.argsort(power.sum(axis=(1, 2)))[: 4 * few : 2])
    gaps = float(np.quantile(calm.quietest().mean(axis=1), 0.4))
    white = _white(floor)
    white *= min(1, 1.45 * gaps / max(white.mean(), 1e-30))

    rings = np.maximum(_rings(floor), 1e-30)
    if channels > 1 and rings[2, 1:].mean() < 1.3 * white[1:].mean():
        return np.tile(white, (len(RINGS), 1))  # no camera leaves colour so fine a grain
    # Texture grows stronger in less calm blocks, and at lower frequencies. Noise need not.
    rises = above[:, MIDDLE].mean(axis=1) / np.maximum(floor[:, MIDDLE].mean(axis=1), 1e-30)
    belief = max(_between(1.45, 1.2, rises[0]), _between(1.55, 1.3, rings[1, 0] / rings[2, 0]))
    filled = gaps / max(calm.deviations().var(), 1e-30)
    correlated = belief * _between(0.25, 0.45, filled) * rings
    if channels > 1:
        # Fine texture has little colour, so noise shows there even where no block is calm.
        colour = rings[:, 1:].mean(axis=1, keepdims=True)
        belief = max(
            _between(1.6, 1.3, rises[1:].mean()), _between(0.35, 0.6, colour[3, 0] / rings[3, 0])
        )
        belief *= _between(0.15, 0.3, filled)
        correlated = np.maximum(correlated, np.minimum(rings, belief * colour))
    correlated *= _between(500, 1500, count)  # in a thumbnail, texture shows these signs by chance
    return np.maximum(white, correlated * (correlated[2] > 1.6 * white))


def is_poisson(blocks: Blocks, step: float) -> bool:
    """Whether the values vary as counts of photons do, each `step` high."""
    expected = step * blocks.means().mean(axis=1)
    ratios = _power(blocks.deviations())[..., TOP].mean(axis=(1, 2)) / expected
    low, high = np.quantile(ratios, [0.25, 0.75])
    return bool(low > 0.65 and high < 1.4)


def smeared(blocks: Blocks, aligned: Blocks) -> np.ndarray | None:
    """The spectrum under which to remove what a camera's own filters and JPEG leave, if so.

    That is blotches in a soft picture, whose blocks `aligned` with JPEG's have only rounding at the
    top frequencies. They are wiped from flat areas and strong at edges, so they are taken for
    stronger than the calm blocks show.
    """
    if not len(aligned.pixels):
        return None
    power = _power(blocks.pixels)[:, 0]
    calm = np.quantile(_power(aligned.pixels)[:, 0, TOP].mean(axis=1), 0.4) ** 0.5
    anywhere, busy = np.quantile(power[:, TOP].mean(axis=1), [0.4, 0.75]) ** 0.5
    middle = np.quantile(power[:, MIDDLE].mean(axis=1), 0.25) ** 0.5
    belief = (
        _between(1.1, 0.85, calm)
        * _between(6.5, 4.5, busy)
        * _between(1, 2, middle / max(calm, 0.3))
    )
    belief *= _between(0.95, 0.8, calm / max(anywhere, 1e-30))
    if belief < 0.3:
        return None
    sigmas = belief * min(6.5 * middle**0.5, 4 * middle, 15) * np.ones(blocks.pixels.shape[1])
    sigmas[1:] *= 1.3
    return np.tile(sigmas**2, (len(RINGS), 1))


def _power(deviations: np.ndarray) -> np.ndarray:
    """(blocks, colour axes, 64)."""
    return (cosines(deviations.shape[1]).astype(np.float32) @ measure.frequencies(deviations)) ** 2


def _floors(power: np.ndarray, few: int) -> np.ndarray:
    """(2, axes, 64) power in the few calmest blocks, and in the next calmest.

    Blocks are ranked by one half of the frequencies and measured in the other, since ranking by
    what is measured would pick those whose noise is low by chance.
    """
    floors = np.empty((2, *power.shape[1:]))
    for ranking in _EVEN, ~_EVEN:
        energy = (power.reshape(-1, SIDE**2) @ ranking.astype("f4")).reshape(len(power), -1)
        order = np.argsort(energy.sum(axis=1))
        for floor, rows in zip(floors, (order[:few], order[few : 4 * few]), strict=True):
            floor[:, ~ranking] = power[rows][..., ~ranking].mean(axis=0)
    return floors


def _white(floor: np.ndarray) -> np.ndarray:
    """For each axis, the level at which the spectrum flattens out."""
    top = np.maximum(np.median(floor[:, TOP], axis=1), 1e-30)
    slope = np.median(floor[:, _RING == 2], axis=1) / top
    white = top * np.clip(1 - 0.16 * (slope - 1), 0, 1) * _between(4, 2, slope)
    if len(white) > 1:
        # Noise of independent channels is alike on all axes, and colour has the least detail.
        colour = white[1:].mean()
        own = white[0] * _between(1.7, 1.3, slope[0])
        white[0] = max(own, min(top[0], colour))
        if white.max() < 1.25 * white.min():
            white[:] = colour
    return white


def _rings(floor: np.ndarray) -> np.ndarray:
    shapes = np.arange(SIDE**2) > 0
    rings = np.stack([floor[:, shapes & (n == _RING)].mean(axis=1) for n in range(len(RINGS))])
    # Gradients in the picture reach the lowest rings, the most so in brightness.
    growth = np.where(np.arange(len(floor)), 3, 1.6)
    rings[1] = np.minimum(rings[1], growth**2 * rings[2])
    rings[0] = np.minimum(rings[0], growth * rings[1])
    return rings


def _between(none: float, full: float, value: Any) -> Any:
    """A belief that rises from 0 to 1 as the value goes from `none` to `full`."""
    return np.clip((value - none) / (full - none), 0, 1)
