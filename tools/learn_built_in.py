"""Learn the built-in patch memories again, from public-domain photos and generated pictures."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from skimage import data

from learning.denoising import training

PHOTOS = ["astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry"]
PHOTOS += ["brick", "grass", "gravel", "camera"]
rng = np.random.default_rng(0)


def photo(name):
    """Shrunk, which also removes the photo's own noise, turned, and sometimes recoloured."""
    picture = Image.fromarray(getattr(data, name)())
    if picture.mode == "L":
        tints = rng.uniform(0.5, 1.2, 3) ** rng.choice([0.3, 1]), rng.normal(0, 8, 3)
        picture = Image.fromarray(_bytes(np.atleast_3d(picture) * tints[0] + tints[1]))
    scale = rng.choice([1, 0.8, 0.6, 0.45, 0.3])
    size = [round(side * scale) for side in picture.size]
    pixels = np.asarray(picture.resize(size, Image.Resampling.LANCZOS), np.float32)
    if scale < 0.7 and rng.random() < 0.3:  # JPEG has robbed these photos of fine, strong colour
        grey = pixels.mean(axis=2, keepdims=True)
        pixels = (grey + (pixels - grey) * rng.uniform(1, 2.5)) * rng.uniform(0.3, 1.1, 3)
    if rng.random() < 0.3:
        pixels = pixels[..., rng.permutation(3)]
    return np.rot90(pixels, rng.integers(4))[:: rng.choice([1, -1])].clip(0, 255)


def leaves():
    """Discs of all sizes that cover each other, which have the statistics of natural scenes."""
    palette = photo(rng.choice(PHOTOS[:4])).reshape(-1, 3).astype(int)
    picture = Image.new("RGB", (768, 768))
    draw = ImageDraw.Draw(picture)
    for radius in np.minimum(rng.uniform(2, 8) / np.sqrt(rng.random(12_000)), 200):
        x, y = rng.uniform(0, 768, 2)
        draw.circle((x, y), radius, tuple(palette[rng.integers(len(palette))]))
    blurred = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 2)))
    return np.asarray(blurred.resize((192, 192), Image.Resampling.LANCZOS))


def page():
    picture = Image.new("L", (512, 512), 255)
    size = rng.integers(18, 64)
    letters = list("eeettaaooiinnsshhrdlcumwfgypbvk.,01247TAM       ")
    text = "\n".join("".join(rng.choice(letters, 70)) for _ in range(30))
    ImageDraw.Draw(picture).text((0, 0), text, int(rng.integers(90)), ImageFont.load_default(size))
    return np.asarray(picture.resize((256, 256), Image.Resampling.LANCZOS).convert("RGB"))


def _bytes(values):
    return values.clip(0, 255).round().astype(np.uint8)


def pictures():
    made = [photo(name) for name in PHOTOS * 40]
    made += [leaves() for _ in range(50)] + [page() for _ in range(12)]
    return [np.array(picture * rng.uniform(0.6, 1.6), "f4", order="C") for picture in made]


if __name__ == "__main__":
    colour = pictures()
    grey = [picture @ np.float32([[0.299], [0.587], [0.114]]) for picture in colour]
    folder = Path(training.__file__).parent
    (folder / "colour.npz").write_bytes(
        training.learn(colour, count=4_000_000, rounds=20).to_bytes()
    )
    (folder / "grey.npz").write_bytes(
        training.learn(grey, count=4_000_000, rank=32, rounds=20).to_bytes()
    )
