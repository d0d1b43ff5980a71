"""Recall at several scales, since a patch cannot see noise that is coarser than itself."""

from collections.abc import Sequence

import numpy as np

from learning.denoising.memory import Recalls

#: A blur of the half-size correction, whose own finest detail is the least sure.
_SOFTEN = np.array([0.02, 0.23, 0.5, 0.23, 0.02], np.float32)


def recalled(
    image: np.ndarray, memory: Recalls, spectra: Sequence[np.ndarray], every: int
) -> np.ndarray:
    """`spectra` has the noise's variance at each frequency: at full size, half size and so on."""
    from scipy.ndimage import correlate1d  # slow to import

    fine = memory.recalled(image, spectra[0], every)
    if len(spectra) == 1:
        return fine
    correction = recalled(halved(image), memory, spectra[1:], every) - halved(fine)
    for axis in 0, 1:
        correction = correlate1d(correction, _SOFTEN, axis)
    return fine + doubled(correction, fine.shape)


def halved(image: np.ndarray) -> np.ndarray:
    """The means of 2 x 2 blocks."""
    if len(image) % 2 or image.shape[1] % 2:
        image = np.pad(image, ((0, len(image) % 2), (0, image.shape[1] % 2), (0, 0)), "reflect")
    rows = image[::2] + image[1::2]
    return (rows[:, ::2] + rows[:, 1::2]) / 4


def doubled(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Bilinear enlargement to the shape from which it was halved."""
    for _ in range(2):
        padded = np.concatenate([image[:1], image, image[-1:]]) / 4
        own = 3 * padded[1:-1]
        rows = np.stack([own + padded[:-2], own + padded[2:]], axis=1)
        image = rows.reshape(-1, *image.shape[1:]).swapaxes(0, 1)
    return image[: shape[0], : shape[1]]
