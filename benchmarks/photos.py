"""Photos to measure on."""

import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from skimage import data

from memory_service import read_image

_BUNDLED = "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field"


def bundled_photos(count, side):
    """Parts, which do not overlap, of the colour photos that come with scikit-image."""
    across = int(np.ceil(np.sqrt(count / len(_BUNDLED))))
    sheets = [_fitted(getattr(data, name)(), across * side) for name in _BUNDLED]
    corners = [(y * side, x * side) for y in range(across) for x in range(across)]
    parts = [sheet[y : y + side, x : x + side] for y, x in corners for sheet in sheets]
    return np.stack(parts[:count])


def photos(count, side):
    """The first photos of the folder in PHOTOS, if it has enough, and where they came from."""
    folder = os.environ.get("PHOTOS")
    paths = sorted(Path(folder).iterdir())[:count] if folder else []
    if len(paths) < count:
        return bundled_photos(count, side), "parts of scikit-image's photos"
    return np.stack([_fitted(read_image(path), side) for path in paths]), Path(folder).name


def published(name, pattern="*"):
    """A public test set, from `data/` in the folder that TEST_FILES names. Empty if absent."""
    folder = Path(os.environ.get("TEST_FILES", "test-files")) / "data" / name
    if not folder.is_dir():
        print(f"({name} is left out: there is no {folder}; set TEST_FILES)")
    return [read_image(path) for path in sorted(folder.glob(pattern))]


def noisy(pixels, sigma, seed=0):
    return np.random.default_rng(seed).normal(pixels, sigma).round().clip(0, 255).astype(np.uint8)


def psnr(pixels, original):
    error = np.mean((pixels.astype(float) - original) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-9))


def _fitted(pixels, side):
    return np.array(ImageOps.fit(Image.fromarray(pixels).convert("RGB"), (side, side)))
