"""Generated pictures and noise, for measuring and testing the denoiser."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

_TEXT = """the of and to in is that for it as with was on be by at this from or an memory pattern
network recall neuron energy weight state signal noise 0.25 17, 2048 (see Table 3). Quick
brown fox jumps over lazy dog; Zero Vector Hopfield Matrix"""
_WORDS = _TEXT.split()


def as_bytes(values):
    return np.rint(values).clip(0, 255).astype(np.uint8)


def page(seed, size=14, side=384, paper=255, margin=16):
    """Lines of print, `size` pixels high."""
    rng, picture = np.random.default_rng(seed), Image.new("L", (side - 2 * margin,) * 2, paper)
    text = "\n".join(" ".join(rng.choice(_WORDS, side // size)) for _ in range(side // size))
    ImageDraw.Draw(picture).multiline_text((0, 0), text, 0, ImageFont.load_default(size), spacing=3)
    return np.pad(picture, margin, constant_values=paper)


def drawing(seed, side=256):
    """Hairlines and dots in a few inks."""
    rng, picture = np.random.default_rng(seed), Image.new("RGB", (side, side), "white")
    draw = ImageDraw.Draw(picture)
    for ink in ["black", "black", "red", "navy", "grey"] * 12:
        draw.line(rng.integers(side, size=4).tolist(), ink)
        draw.point(rng.integers(side, size=2).tolist(), ink)
    return np.array(picture)


def specimen(seed, side=384):
    """A microscope's view of cells and faint spots, from 0 to 1; and the spots' (rows, columns)."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.standard_normal((side, side)), 14)
    cells = ndimage.gaussian_filter((field > 0.6 * field.std()).astype(float), 1.5)
    grain = ndimage.gaussian_filter(rng.standard_normal((side, side)), 3)
    spots = tuple(rng.integers(8, side - 8, (2, 60)))
    points = np.zeros((side, side))
    points[spots] = 0.15 * 2 * np.pi * 1.5**2
    light = (
        0.06 + cells * (0.55 + 0.08 * grain / grain.std()) + ndimage.gaussian_filter(points, 1.5)
    )
    return light.clip(0, 1), spots


def through_a_camera(pixels, photons, seed=0):
    """Photon noise behind a Bayer filter, interpolated and tone-curved. None: no noise."""
    light = (pixels / 255) ** 2.2
    if photons:
        rng = np.random.default_rng(seed)
        light = (rng.poisson(light * photons) + rng.normal(0, 1, light.shape)) / photons
    y, x = np.indices(pixels.shape[:2]) % 2
    seen = np.dstack([y + x == 0, y + x == 1, y + x == 2]).astype(float)
    tent = np.outer([1, 2, 1], [1, 2, 1])[..., None]
    filled = ndimage.convolve(light * seen, tent) / ndimage.convolve(seen, tent)
    return as_bytes(255 * np.where(seen, light, filled).clip(0) ** (1 / 2.2))


def salted(pixels, share, seed=0, whole_pixels=False):
    rng = np.random.default_rng(seed)
    shape = (*pixels.shape[:2], 1) if whole_pixels and pixels.ndim == 3 else pixels.shape
    return as_bytes(np.where(rng.random(shape) < share, 255 * rng.integers(2, size=shape), pixels))


def through_jpeg(pixels, quality):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(file))
