"""Ways to damage a picture or a vector. Each takes it, a random generator, and a stranger."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps
from scipy import ndimage

from benchmarks.scenes import as_bytes, through_jpeg


def noise(low, high):
    return lambda x, rng, other: as_bytes(rng.normal(x, rng.uniform(low, high)))


def salt(low, high):
    def salted(x, rng, other):
        shape = x.shape if rng.random() < 0.5 else (*x.shape[:2], *[1] * (x.ndim - 2))
        hit = rng.random(shape) < rng.uniform(low, high)
        return as_bytes(np.where(hit, 255 * rng.integers(2, size=shape), x))

    return salted


def region(shape, share, rng):
    """One side of a picture, or a box anywhere in it."""
    tall = rng.choice([1, share, rng.uniform(share, 1)])
    sides = np.rint(np.multiply(shape[:2], [tall, share / tall])).astype(int)
    spare = np.subtract(shape[:2], sides)
    y, x = spare * rng.integers(2) if tall in (1, share) else rng.integers(spare + 1)
    inside = np.zeros(shape[:2], bool)
    inside[y : y + sides[0], x : x + sides[1]] = True
    return inside


def cover(paint, low=0.5, high=0.5):
    """With a level, or with the stranger if `paint` is None."""

    def covered(x, rng, other):
        x, inside = x.copy(), region(x.shape, rng.uniform(low, high), rng)
        x[inside] = _fitted(other, x)[inside] if paint is None else paint
        return x

    return covered


def text(x, rng, other):
    picture, size = Image.fromarray(x.copy()), max(9, len(x) // rng.integers(5, 10))
    lines = ["".join(rng.choice(list("ABEHKMRSWaegkmsw248 "), 40)) for _ in range(12)]
    ink = rng.choice(["white", "black", "yellow", "grey"])
    font = ImageFont.load_default(size)
    ImageDraw.Draw(picture).multiline_text((0, 0), "\n".join(lines), ink, font, spacing=1)
    return np.array(picture)


def relit(x, rng, other):
    gain = np.exp(rng.choice([-1, 1]) * rng.uniform(0.2, 0.6))
    return as_bytes(
        gain * (x - x.mean()) + x.mean() * gain ** rng.integers(2) + rng.uniform(-25, 25)
    )


def gamma(x, rng, other):
    return as_bytes(255 * (x / 255) ** np.exp(rng.choice([-1, 1]) * rng.uniform(0.3, 0.7)))


def jpeg(low, high):
    return lambda x, rng, other: through_jpeg(x, int(rng.integers(low, high + 1)))


def blur(x, rng, other):
    radius = rng.uniform(0.8, 1.6) * max(1, len(x) / 64)
    return np.array(Image.fromarray(x).filter(ImageFilter.GaussianBlur(radius)))


def rescaled(x, rng, other):
    picture, factor = Image.fromarray(x), rng.uniform(0.4, 0.8)
    small = picture.resize([round(side * factor) for side in picture.size], int(rng.integers(4)))
    return np.array(small.resize(picture.size, Image.Resampling.BILINEAR))


def shifted(x, rng, other):
    reach = np.rint(0.06 * np.array(x.shape[:2])).astype(int)
    while not (move := rng.integers(-reach, reach + 1)).any():
        pass
    mode = rng.choice(["nearest", "constant", "grid-wrap", "reflect"])
    return ndimage.shift(x, [*move, 0][: x.ndim], order=0, mode=mode)


def rotated(x, rng, other):
    angle = rng.choice([-1, 1]) * rng.uniform(2, 6)
    mode, order = rng.choice(["nearest", "constant"]), rng.choice([1, 3])
    return as_bytes(ndimage.rotate(x.astype(float), angle, reshape=False, order=order, mode=mode))


def both(*steps):
    def damaged(x, rng, other):
        for step in steps:
            x = step(x, rng, other)
        return x

    return damaged


def masked(step):
    """A third is then masked: the cue is a masked array."""

    def damaged(x, rng, other):
        x = step(x, rng, other)
        hidden = np.zeros(x.shape, bool)
        scattered = rng.random() < 0.3
        shape = x.shape if x.ndim == 1 else x.shape[:2]
        hidden[
            rng.random(shape) < 1 / 3 if scattered or x.ndim == 1 else region(shape, 1 / 3, rng)
        ] = 1
        return np.ma.array(x, mask=hidden) if not hidden.all() else x

    return damaged


PICTURES = {
    "noise, sigma 10 to 25": noise(10, 25),
    "noise, sigma 60 to 100": noise(60, 100),
    "salt and pepper, 30 to 70%": salt(0.3, 0.7),
    "half black": cover(0),
    "half white": cover(255),
    "half another picture": cover(None),
    "written on": text,
    "brightness and contrast": relit,
    "gamma": gamma,
    "JPEG 10": jpeg(10, 10),
    "blur": blur,
    "rescaled": rescaled,
    "shifted": shifted,
    "rotated": rotated,
    "covered, noise": both(cover(None, 0.25, 0.5), noise(10, 25)),
    "shifted, relit, noise": both(shifted, relit, noise(5, 20)),
    "masked, shifted": masked(shifted),
    "masked, gamma, JPEG": masked(both(gamma, jpeg(30, 60))),
}


def _fitted(other, x):
    picture = Image.fromarray(other).convert(Image.fromarray(x).mode)
    return np.array(picture.resize(x.shape[1::-1]))


def _padded(x, top, bottom, left, right, colour):
    border = tuple(
        round(share * side)
        for share, side in zip((left, top, right, bottom), x.shape[1::-1] * 2, strict=True)
    )
    return ImageOps.expand(Image.fromarray(x), border, colour)


def bordered(x, rng, other):
    share, colour = rng.uniform(0.03, 0.2), rng.choice(["white", "black", "wheat", "navy"])
    return np.array(_padded(x, *[share] * 4, colour))


def letterboxed(x, rng, other):
    bars = rng.permutation([rng.uniform(0.1, 0.5), 0]).repeat(2)
    return np.array(_padded(x, *bars, "black"))


def captioned(x, rng, other):
    share, (paper, ink) = rng.uniform(0.1, 0.25), rng.permutation(["white", "black"])
    above = rng.random() < 0.4
    picture = _padded(x, share * above, share * (not above), 0, 0, paper)
    font = ImageFont.load_default(0.5 * share * len(x))
    place = 8, (0 if above else len(x)) + 0.2 * share * len(x)
    ImageDraw.Draw(picture).text(place, "When the memory finally settles", ink, font)
    return np.array(picture)


def cropped(keep):
    """To this share of the area."""

    def crop(x, rng, other):
        tall = rng.choice([keep**0.5, keep**0.5, rng.uniform(max(keep, 0.6), min(keep / 0.6, 1))])
        sides = np.rint(np.multiply(x.shape[:2], [tall, keep / tall])).astype(int)
        top, left = rng.integers(np.subtract(x.shape[:2], sides) + 1)
        return x[top : top + sides[0], left : left + sides[1]]

    return crop


#: Copies of whole photos, each of which is then saved as a JPEG.
COPIES = {
    name: both(step, jpeg(60, 90))
    for name, step in {
        "border": bordered,
        "letterbox": letterboxed,
        "caption": captioned,
        "crop, 60% of the area": cropped(0.6),
        "crop, 60% of each side": cropped(0.36),
        "quarter turns": lambda x, rng, other: np.rot90(x, rng.integers(1, 4)),
        "mirrored": lambda x, rng, other: x[:, ::-1],
        "made grey": lambda x, rng, other: np.array(Image.fromarray(x).convert("L")),
    }.items()
}


def _filtered(x, rng, other):
    picture = ImageEnhance.Color(Image.fromarray(x)).enhance(rng.uniform(0.4, 1.8))
    return np.array(picture.filter(ImageFilter.UnsharpMask(2, 120)))


def _scribbled(x, rng, other):
    picture, side = Image.fromarray(x.copy()), len(x)
    for _ in range(4):
        ends = (rng.random(6) * side).tolist()
        ImageDraw.Draw(picture).line(
            ends, rng.choice(["red", "teal", "silver"]), max(2, side // 16)
        )
    return np.array(picture)


#: The judge has seen none of these, and nothing was adjusted to them.
SET_ASIDE = {
    "scribbled on": _scribbled,
    "saturated and sharpened": _filtered,
    "posterised": lambda x, rng, other: x // 32 * 32 + 16,
    "photon noise": lambda x, rng, other: as_bytes(rng.poisson(x / 8) * 8),
    "dead lines": lambda x, rng, other: (x.T * (rng.random(len(x)) > 0.3)).T,
    "motion blur": lambda x, rng, other: ndimage.uniform_filter1d(x, max(3, len(x) // 20 | 1), 1),
}


def flipped(x, rng, other):
    """Bits with errors, or with noise."""
    if rng.random() < 0.25:
        return rng.normal(x / x.max(initial=1), rng.uniform(0.05, 0.5))
    return np.where(rng.random(x.shape) < rng.uniform(0, 0.25), x.max(initial=1) - x, x)


def jitter(low, high):
    """`other` is each column's standard deviation, for this and the other damage to vectors."""
    return lambda x, rng, other: x + other * rng.normal(0, rng.uniform(low, high), x.shape)


def outliers(low, high):
    def spiked(x, rng, other):
        hit = rng.random(x.shape) < rng.uniform(low, high)
        return x + hit * other * rng.choice([-1, 1], x.shape) * rng.uniform(3, 10, x.shape)

    return spiked


def missing(low, high):
    def with_gaps(x, rng, other):
        x = x.astype(float)
        x[rng.permutation(len(x))[: int(len(x) * rng.uniform(low, high))]] = np.nan
        return x

    return with_gaps


def scaled(x, rng, other):
    return x * np.exp(rng.choice([-1, 1]) * rng.uniform(0.3, 1.5))


VECTORS = {
    "noise, 0.1 deviations": jitter(0.1, 0.1),
    "noise, 0.5 deviations": jitter(0.5, 0.5),
    "outliers, 10 to 30%": both(jitter(0.1, 0.1), outliers(0.1, 0.3)),
    "half missing": both(jitter(0.1, 0.1), missing(0.5, 0.5)),
    "another scale": both(jitter(0.1, 0.1), scaled),
    "masked, outliers, scale": masked(both(jitter(0.1, 0.1), outliers(0.05, 0.1), scaled)),
}
