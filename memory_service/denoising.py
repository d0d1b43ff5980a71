"""Denoising one image: with a patch memory, or by recall from an image bank."""

import math
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

import learning
from learning import Estimate, LearningError
from learning.denoising.denoiser import QUALITIES
from memory_service import images, limits, pixels
from memory_service.bank import Bank
from memory_service.batches import name_of
from memory_service.errors import InvalidInput, TooLarge, Unusable, about
from memory_service.kinds import Given, ImageKind
from memory_service.patch_bank import PatchBank
from memory_service.resaving import resaved
from memory_service.settings import Settings

IMAGES = ImageKind(Settings("image", "exponential", None, None, None))


@dataclass(frozen=True, eq=False, kw_only=True)
class Denoised(Estimate):
    """A clean image, and what was found in the noisy one."""

    image: np.ndarray = field(repr=False)
    #: "built-in", "patch bank", or "recalled" for a stored original.
    source: str
    #: Of the original that was recalled.
    id: str | None = None

    def saved_like(self, source: bytes) -> bytes:
        """As a file like the one that was denoised: that very one if nothing has changed."""
        changed = self.sigma or self.refilled or self.id
        return resaved(self.image, source) if changed else source

    def to_json(self) -> dict[str, Any]:
        """All but the image."""
        return {name: value for name, value in vars(self).items() if name != "image"}


def denoise(
    image: Any,
    sigma: float | None = None,
    quality: str = "fast",
    *,
    bank: Bank | None = None,
    mask: Any = None,
    channel_axis: int | None = None,
    alpha: bool | None = None,
) -> np.ndarray:
    """A clean copy of an image, of the same shape and type.

    `image` is (height, width) or (height, width, channels), a Pillow image, a `Path` or a file's
    bytes. `sigma` is the standard deviation of white noise in the image's own units, such as 25 for
    uint8 or 0.1 for floats from 0 to 1. Left out, the noise is measured, and impulses with it.
    `quality` is "instant", or "fast", which takes three times as long and gains 0.3 dB or more.

    `bank` is a patch bank, or an image bank whose originals are given back where it knows them.
    `mask` is True where the image is to be trusted; the rest, and NaN, are refilled.
    The last of two or four channels is kept as alpha, unless `alpha` is False.
    """
    return denoise_and_report(
        image, sigma, quality, bank=bank, mask=mask, channel_axis=channel_axis, alpha=alpha
    ).image


def denoise_and_report(
    image: Any,
    sigma: float | None = None,
    quality: str = "fast",
    *,
    bank: Bank | None = None,
    mask: Any = None,
    channel_axis: int | None = None,
    alpha: bool | None = None,
) -> Denoised:
    """`denoise`, with what it found."""
    with about(name_of(image, "the image")):
        if channel_axis in (None, -1):
            return cleaned(IMAGES.read(image), sigma, quality, bank, mask, alpha)
        given = IMAGES.read(_channels_last(image, channel_axis))
        mask = _channels_last(mask, channel_axis) if np.ndim(mask) == 3 else mask
        result = cleaned(given, sigma, quality, bank, mask, alpha)
        return replace(result, image=np.moveaxis(result.image, -1, channel_axis or 0))


def cleaned(
    given: Given,
    sigma: float | None,
    quality: str,
    bank: Bank | None,
    mask: Any,
    alpha: bool | None = None,
) -> Denoised:
    """For an image that has been read. Its faults are `Unusable`, for the caller to name."""
    check_options(sigma, quality, bank)
    values, missing, file = given
    if math.prod(values.shape[:2]) > limits.PIXELS:
        raise Unusable(f"has over {limits.PIXELS:,} pixels; split it", TooLarge)
    known = IMAGES.known(values, missing, mask)
    if alpha is None:
        alpha = values[0, 0].size in (2, 4) and (not file or images.ends_in_alpha(file.data))
    return _recalled(values, known, bank) or _denoised(values, known, sigma, quality, bank, alpha)


def check_options(sigma: float | None, quality: str, bank: Bank | None) -> None:
    if sigma is not None and not (isinstance(sigma, Real) and 0 <= float(sigma) < math.inf):
        raise InvalidInput(f"sigma is {sigma!r:.40}; give a number from 0 up, or leave it out")
    if quality not in list(QUALITIES):
        raise InvalidInput(f"there is no quality {quality!r:.40}; choose {' or '.join(QUALITIES)}")
    if bank is not None and not isinstance(bank, Bank):
        raise InvalidInput(f"bank is a {type(bank).__name__}; give store.bank(name)")
    if bank and bank.kind not in ("image", "patch"):
        raise InvalidInput(f"bank {bank.name!r} is a {bank.kind} bank; name a patch or image bank")


def _channels_last(image: Any, axis: Any) -> np.ndarray:
    if np.ndim(image) != 3 or not isinstance(axis, Integral) or axis not in range(-3, 3):
        raise Unusable(
            f"has no channel axis {axis!r}; give an array of three axes, or leave it out"
        )
    return np.moveaxis(image, axis, -1)


def _recalled(values: np.ndarray, known: np.ndarray | None, bank: Bank | None) -> Denoised | None:
    """The stored original at the size and type of its copy, if an image bank knows it."""
    if not bank or bank.kind != "image":
        return None
    try:
        original = bank.recall(values, known).original
    except InvalidInput:  # it is not even of the bank's channels or range
        return None
    if not original:
        return None
    image = original.values
    if (image.shape, image.dtype) != (values.shape, values.dtype):
        unit = pixels.to_unit(np.atleast_3d(image))
        unit = pixels.conformed(unit, None, np.atleast_3d(values).shape)[0]
        image = pixels.from_unit(unit.clip(0, 1), values.dtype).reshape(values.shape)
        image = image > 0.5 if values.dtype == bool else image.astype(values.dtype)
    return Denoised(image=image, source="recalled", id=original.id)


def _denoised(
    values: np.ndarray,
    known: np.ndarray | None,
    sigma: float | None,
    quality: str,
    bank: Bank | None,
    alpha: bool,
) -> Denoised:
    whole = np.atleast_3d(values.view(np.uint8) if values.dtype == bool else values)
    colours = np.s_[..., : -1 if alpha and whole.shape[2] > 1 else None]
    missing = None if known is None else ~np.atleast_3d(known)[colours]
    if missing is not None and missing.all():
        raise Unusable("has only masked or missing colours; a mask is True where to trust it")
    memory = bank.memory() if isinstance(bank, PatchBank) else None
    try:
        clean, estimate = learning.denoise(
            whole[colours],
            pixels.white_of(values.dtype),
            None if sigma is None else float(sigma),
            quality,
            memory,
            missing,
        )
    except LearningError as error:
        raise Unusable(str(error)) from None
    if clean.shape != whole.shape:
        clean = np.dstack([clean, np.nan_to_num(whole[..., -1])])
    image = clean.reshape(values.shape).astype(values.dtype, copy=False)
    return Denoised(
        image=image,
        source="patch bank" if memory else "built-in",
        **asdict(estimate),
    )
