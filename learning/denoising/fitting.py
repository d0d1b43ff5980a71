"""A memory of the user's own kind of image, with the settings that do best on examples held out."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from learning.denoising import training
from learning.denoising.denoiser import QUALITIES, recalled
from learning.denoising.levels import Levels, is_grey
from learning.denoising.memory import PatchMemory, built_in, suited
from learning.denoising.patches import SIDE
from learning.denoising.spectrum import RINGS

_PIECE = 128
#: Bounds on the work: pieces learned from, pixels read to find them, and values in all patches.
_PIECES, _PIXELS, _VALUES = 1000, 300_000_000, 64_000_000
_TRIAL_SIGMA = 25


def fitted(examples: Iterable[tuple[np.ndarray, float]], count: int) -> PatchMemory:
    """From `count` clean images in no particular order, each with the width of its range."""
    pieces = _pieces(examples, count)
    if pieces[0].shape[2] == 3 and all(map(is_grey, pieces)):
        pieces = [piece[..., :1].copy() for piece in pieces]
    channels, area = pieces[0].shape[2], np.mean([piece[..., 0].size for piece in pieces])
    if len(pieces) < 2:  # none can be held out
        return built_in(channels)
    # They are in the order of their images, so the last few are mostly of images apart.
    kept = len(pieces) - max(1, min(len(pieces) // 6, int(200_000 / channels / area)))
    learned, held_out = pieces[:kept], pieces[kept:]

    size = min(SIDE**2 * channels, max(96, 48 + 16 * channels))
    patches = int(min(area * len(learned), _VALUES // size))
    branches = int(np.clip((patches / 400) ** 0.5, 2, 45 if channels == 1 else 32))
    memory = training.learn(learned, (branches, branches), patches, size)
    memory = PatchMemory.from_bytes(memory.to_bytes())  # judge it as it will be stored

    error = cache(partial(_error, held_out))  # a winner is compared again
    memory = min((replace(memory, scales=n, self_memory=False) for n in (1, 2, 3)), key=error)
    memory = min(memory, replace(memory, self_memory=True), key=error)
    gain = float(10 * np.log10(error(None) / error(memory)))
    return replace(memory, gain=gain) if gain > 0 else built_in(channels)


def _pieces(examples: Iterable[tuple[np.ndarray, float]], count: int) -> list[np.ndarray]:
    rng, pieces, pixels = np.random.default_rng(0), [], 0
    for image, white in examples:
        levels = Levels.of(image, white)
        rows, columns = (
            np.linspace(0, max(0, length - _PIECE), -(-length // _PIECE)).astype(int)
            for length in image.shape[:2]
        )
        corners = rng.permutation([(y, x) for y in rows for x in columns])
        share = max(_PIECES / count, _PIECES * image[..., 0].size / _PIXELS, 1)
        for y, x in corners[: int(share)]:
            pieces.append(levels.to_grey(image[y : y + _PIECE, x : x + _PIECE]))
        pixels += image[..., 0].size
        if pixels > _PIXELS or pieces[-1].size * len(pieces) > _VALUES / 2:
            break
    return pieces


def _error(clean: list[np.ndarray], memory: PatchMemory | None) -> float:
    rng, channels, total = np.random.default_rng(0), clean[0].shape[2], 1e-9
    noise = np.full((len(RINGS), channels), float(_TRIAL_SIGMA**2))
    for piece in clean:
        noisy = piece + _TRIAL_SIGMA * rng.standard_normal(piece.shape, np.float32)
        state = recalled(noisy, noise, suited(memory, channels), QUALITIES["fast"])
        total += float(np.sum((state - piece) ** 2))
    return total
