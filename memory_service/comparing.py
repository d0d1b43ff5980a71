"""Before and after: as scores against the truth, and as a picture."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from memory_service import pixels
from memory_service.errors import Unusable

_DETAIL = 360


def scores(before: np.ndarray, after: np.ndarray, truth: np.ndarray) -> dict[str, float | None]:
    """PSNR and SSIM. None stands for an exact copy's PSNR, and for the SSIM of a tiny image."""
    from skimage.metrics import mean_squared_error, structural_similarity  # slow to import

    if truth.shape[:2] != after.shape[:2]:
        raise Unusable(f"has shape {truth.shape}, but its image {after.shape}; give one that fits")
    true, found = _unit(truth), {}
    peak = max(1, float(true.max()))  # floats may be in any units
    for suffix, image in ("_before", before), ("", after):
        own = pixels.with_channels(_unit(image), true.shape[2])
        error = mean_squared_error(true, own)
        found[f"psnr{suffix}"] = 10 * math.log10(peak**2 / error) if error else None
        found[f"ssim{suffix}"] = None
        if min(true.shape[:2]) >= 7:
            ssim = structural_similarity(true, own, data_range=peak, channel_axis=2)
            found[f"ssim{suffix}"] = float(ssim)
    return found


def in_words(scored: Sequence[Mapping[str, Any]]) -> str:
    """The means of some `scores`."""

    def change(name: str, missing: float, digits: int) -> str:
        means = (
            np.mean([missing if one[key] is None else one[key] for one in scored])
            for key in (f"{name}_before", name)
        )
        return " to ".join(f"{mean:.{digits}f}" for mean in means)

    return f"PSNR {change('psnr', math.inf, 2)} dB, SSIM {change('ssim', math.nan, 3)}"


def details(before: np.ndarray, after: np.ndarray) -> tuple[Image.Image, Image.Image]:
    """The middle of both at full size, as shrinking would hide the noise."""
    middle = tuple(
        slice(start := max(0, (side - _DETAIL) // 2), start + _DETAIL) for side in after.shape[:2]
    )
    old, new = (_unit(image[middle]) for image in (before, after))
    if new.shape[2] > 4:
        old, new = old[..., :3], new[..., :3]
    low, high = new.min(), new.max()
    if after.dtype.itemsize == 1 or low == high:  # only deep frames are too dim to see
        low, high = 0, 1

    def shown(unit: np.ndarray) -> Image.Image:
        colours = pixels.with_channels(((unit - low) / (high - low)).clip(0, 1), 3)
        return Image.fromarray(pixels.from_unit(colours, np.uint8))

    return shown(old), shown(new)


def sheet(pairs: Mapping[str, tuple[Image.Image, Image.Image]]) -> Image.Image:
    """Two pairs to a row, each under its name."""
    width = 10 + max(200, *(before.width for before, _ in pairs.values()))
    height = 30 + max(before.height for before, _ in pairs.values())
    size = 10 + 2 * width * min(len(pairs), 2), 10 + height * math.ceil(len(pairs) / 2)
    picture = Image.new("RGB", size, "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    for n, (name, pair) in enumerate(pairs.items()):
        for side, caption in enumerate([ascii(name)[1:-1][-width // 8 :], "denoised"]):
            x, y = 10 + (n % 2 * 2 + side) * width, 8 + n // 2 * height
            draw.text((x, y), caption, "black", font)
            picture.paste(pair[side], (x, y + 20))
    return picture


def _unit(image: np.ndarray) -> np.ndarray:
    return np.nan_to_num(pixels.to_unit(np.atleast_3d(image)))
