"""Generated families of patterns. Each takes a random generator, a count, and a side or length."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

from benchmarks.scenes import as_bytes, page

#: Public-domain and CC0 samples of scikit-image.
_PHOTOS = [
    *("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field"),
    *("camera", "coins", "brick", "grass", "gravel", "clock"),
]


@cache
def _photo(name):
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def tiles_of(photos, side=32):
    return [
        photo[y : y + side, x : x + side]
        for photo in photos
        for y in range(0, photo.shape[0] - side + 1, side)
        for x in range(0, photo.shape[1] - side + 1, side)
    ]


def _leaves(rng, side):
    """Overlapping discs of all sizes, whose statistics are much like a photo's."""
    picture = Image.new("RGB", (side, side), tuple(rng.integers(256, size=3).tolist()))
    draw, tint = ImageDraw.Draw(picture), rng.uniform(40, 200, 3)
    for radius in side / 100 / np.sqrt(rng.uniform(3e-4, 1, 2500)):
        y, x = rng.uniform(0, side, 2)
        colour = as_bytes(tint + rng.normal(0, 45) + rng.normal(0, 15, 3))
        draw.ellipse([x - radius, y - radius, x + radius, y + radius], tuple(colour.tolist()))
    return ndimage.gaussian_filter(np.array(picture), (0.6, 0.6, 0))


def parts(rng, count, side):
    """Parts of photos that do not overlap, at a random zoom and in random colours."""
    zoom = max(rng.uniform(0.6, 1.3), side * count**0.5 / 2200)
    found = []
    for name in rng.permutation(_PHOTOS):
        photo = _photo(name)
        photo = np.array(photo.resize([round(zoom * size) for size in photo.size]))
        photo = np.rot90(photo, rng.integers(4))[..., rng.permutation(3)]
        photo = (
            photo * rng.uniform(0.75, 1.15, 3)
            + rng.normal(0, rng.uniform(0, 2), photo.shape[:2])[..., None]
        )
        found += tiles_of([as_bytes(photo)], side)
        if len(found) > 3 * count and rng.random() < 0.4:
            break
    while len(found) < count:
        found += tiles_of([_leaves(rng, max(512, side))], side)
    return np.stack([found[n] for n in rng.permutation(len(found))[:count]])


def glyphs(rng, count, side):
    """Digits as if written by many hands: white on black."""
    shapes = []
    for digit in "0123456789":
        picture = Image.new("L", (96, 96))
        ImageDraw.Draw(picture).text((48, 48), digit, 255, ImageFont.load_default(84), "mm")
        shapes.append(
            ndimage.distance_transform_edt(np.array(picture) < 128)
            - ndimage.distance_transform_edt(np.array(picture) >= 128)
        )
    grid = (np.indices((side, side)) - (side - 1) / 2) * 96 / side
    smooth = ndimage.zoom(np.eye(4), (side / 4, 1), order=2)
    found, wobble = [], rng.uniform(1.5, 4)
    for _ in range(count):
        bend = smooth @ rng.normal(0, wobble, (2, 4, 4)) @ smooth.T
        places = (
            np.tensordot(np.eye(2) + rng.normal(0, [[0.04, 0.06], [0.2, 0.13]]), grid, 1)
            + bend
            + 47.5
        )
        depth = ndimage.map_coordinates(shapes[rng.integers(10)], places, order=1, mode="nearest")
        found.append(
            as_bytes(
                rng.choice([253, 254, 255])
                * np.clip(0.5 + (rng.uniform(-1, 2.5) - depth) / 4.5, 0, 1)
            )
        )
    return np.stack(found)


def _words(rng, count):
    return " ".join(
        "".join(rng.choice(list("aeinorstuh"), rng.integers(2, 7))) for _ in range(count)
    )


def framed(rng, count, side, photos=None):
    """Pictures in one frame: a plain mount, an ornate one, or a window with its menus."""
    inner = max(12, int(side * rng.uniform(0.1, 0.9)))
    frame = Image.new("RGB", (side, side), rng.choice(["white", "black", "whitesmoke", "tan"]))
    draw, top = ImageDraw.Draw(frame), (side - inner) // 2
    left, style = top, rng.integers(4)
    if style == 1:
        for inset in range(0, top, 2):
            draw.rectangle(
                [inset, inset, side - 1 - inset, side - 1 - inset],
                None,
                tuple(rng.integers(256, size=3).tolist()),
            )
    elif style > 1:
        top, left = rng.integers((side - inner) // 2, side - inner + 1, 2)
        font = ImageFont.load_default(max(6, side // 16))
        draw.rectangle([0, 0, side, top // 2], tuple(rng.integers(256, size=3).tolist()))
        for y in range(0, side, int(rng.integers(side // 12, side // 4) + 4)):
            draw.text((1, y), _words(rng, rng.integers(1, 6)), "dimgrey", font)
    found = np.repeat(np.array(frame)[None], count, axis=0)
    if photos is not None:
        inside = photos[:count, :inner, :inner]
    elif rng.random() < 0.3:
        inside = pages(rng, count, inner)[..., None]
    else:
        inside = parts(rng, count, inner)
    found[:, top : top + inner, left : left + inner] = inside
    return found


def pages(rng, count, side):
    size, zoom = int(rng.integers(9, 15)), int(rng.integers(1, 4))
    seeds = rng.integers(2**32, size=count)
    sheets = (Image.fromarray(page(seed, size, zoom * side, margin=side // 12)) for seed in seeds)
    return np.stack([sheet.reduce(zoom) for sheet in sheets])


def forms(rng, count, side):
    """One page or photo, with something else written in a field or two of each copy."""
    base = (parts if rng.random() < 0.4 else pages)(rng, 1, side)[0]
    places, size = (
        rng.uniform(0.05, 0.7, (rng.integers(1, 4), 2)) * side,
        max(8, side // rng.integers(6, 14)),
    )
    font, found = ImageFont.load_default(size), []
    for _ in range(count):
        picture = Image.fromarray(base.copy())
        for x, y in places:
            ImageDraw.Draw(picture).rectangle([x, y, x + 3 * size, y + size], "white")
            ImageDraw.Draw(picture).text((x, y), str(rng.integers(10**4, 10**5)), "black", font)
        found.append(np.array(picture))
    return np.stack(found)


def textures(rng, count, side):
    """Random fields, from static to soft clouds."""
    blur = rng.choice([0, 1, side / 16, side / 6])
    fields = ndimage.gaussian_filter(
        rng.standard_normal((count, side, side, 3)), (0, blur, blur, 0)
    )
    return as_bytes(128 + fields * rng.uniform(20, 70) / fields.std())


def independent(rng, count, length):
    return (
        rng.normal(rng.choice([0, 0, 7]), 1, (count, length))
        if rng.random() < 0.7
        else rng.random((count, length))
    )


def clustered(rng, count, length, clusters=None, spread=None):
    centres = rng.standard_normal((clusters or rng.choice([3, 20, 200]), length))
    own = (spread or rng.uniform(0.2, 1)) * rng.standard_normal((count, length))
    return centres[rng.integers(len(centres), size=count)] + own


def readings(rng, count, length, causes=None, noise=None):
    """Sensors that follow a few causes, not quite linearly, each in its own units."""
    hidden = rng.standard_normal((count, causes or rng.integers(2, 3 + length // 3)))
    linear, bent = hidden @ rng.standard_normal((2, hidden.shape[1], length))
    values = linear + np.tanh(bent)
    values += rng.normal(
        0, (noise or rng.uniform(0.02, 0.3)) * hidden.shape[1] ** 0.5, values.shape
    )
    return (values + rng.choice([0, 5, 20, 100], length)) * 10 ** rng.uniform(-2, 3, length)


def embeddings(rng, count, length):
    """Of unit length, with a shared mean, topics, and a few strong directions."""
    strengths = np.arange(1, length + 1) ** -rng.uniform(0.2, 0.8)
    turn = np.linalg.qr(rng.standard_normal((length, length)))[0]
    own = rng.standard_normal((count, length)) * rng.lognormal(-0.3, 0.35, (count, 1))
    found = (clustered(rng, count, length, spread=0.3) + own) * strengths @ turn
    found += rng.standard_normal(length) * found.std() * rng.choice([0.2, 1, 2])
    return found / np.linalg.norm(found, axis=1, keepdims=True)


def features(rng, count, length):
    """As after a rectifier: many zeros, a long tail, and a scale for each column."""
    found = np.maximum(embeddings(rng, count, length) * length**0.5 + rng.uniform(-0.5, 1), 0)
    return (
        found ** rng.uniform(1, 2)
        * rng.lognormal(0, rng.choice([0.3, 2]), length)
        * rng.lognormal(0, 0.3, (count, 1))
    )


def skewed(rng, count, length):
    return rng.lognormal(0, rng.uniform(0.5, 2), (count, length))


def counts(rng, count, length):
    """Words in documents."""
    topics = rng.gamma(0.5, 1, (8, length)) * np.arange(1, length + 1) ** -rng.uniform(0, 1)
    rates = rng.dirichlet([0.3] * 8, count) @ (topics / topics.sum(axis=1, keepdims=True))
    return rng.poisson(rates * max(4, length * rng.uniform(0.03, 0.6))).astype(float)


def tags(rng, count, length):
    """A few ones among zeros."""
    ones = np.arange(length) < max(2, length * rng.uniform(0.03, 0.2))
    return rng.permuted(np.tile(ones, (count, 1)), axis=1).astype(float)


def ratings(rng, count, length):
    top = rng.choice([1, 1, 4, 9])
    return np.rint(top * (0.5 + 0.3 * clustered(rng, count, length, spread=1))).clip(0, top)


def spectra(rng, count, length):
    centres, widths = rng.uniform([0, 0.02], [1, 0.08], (count, 5, 1, 2)).transpose(3, 0, 1, 2)
    return np.exp(-(((np.linspace(0, 1, length) - centres) / widths) ** 2)).sum(axis=1)
