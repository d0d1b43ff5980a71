"""Refilling missing values from the memory."""

import numpy as np

from learning.denoising import scales
from learning.denoising.memory import Recalls
from learning.denoising.patches import SIDE

#: The guess is recalled as if under ever less noise, with the known values clamped.
_SIGMAS = 32, 32, 18, 18, 11, 11, 7, 7, 4, 4, 4
#: A few lone pixels start near enough.
_FEW_SIGMAS = 18, 7


def refilled(image: np.ndarray, missing: np.ndarray, memory: Recalls) -> np.ndarray:
    known = (~missing).astype(np.float32)
    state = np.where(missing, _guessed(np.where(missing, np.float32(0), image), known), image)
    holes = np.asarray(missing.any(axis=2))
    few = holes.mean() < 0.002 and not np.any(holes[1:, 1:] & holes[:-1, 1:] & holes[1:, :-1])
    for sigma in _FEW_SIGMAS if few else _SIGMAS:
        noise = np.full((SIDE**2, image.shape[2]), sigma**2)
        np.copyto(state, memory.recalled(state, noise, 8, holes), where=missing)
    return state


def _guessed(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of the known values near each, from as far away as it takes."""
    if sums.shape[:2] == (1, 1):
        return sums / np.maximum(weights, np.float32(1e-30))
    wider = scales.doubled(_guessed(scales.halved(sums), scales.halved(weights)), sums.shape)
    return (sums + wider / 16) / (weights + 1 / 16)
