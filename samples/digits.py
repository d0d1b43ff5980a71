"""Store 30 black-and-white digits, flip a tenth of their bits, and recall them."""

from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from memory_service import Store


def drawn(digit, tilt):
    picture, font = Image.new("L", (28, 28)), ImageFont.load_default(26)
    ImageDraw.Draw(picture).text((14, 14), str(digit), 255, font, "mm", stroke_width=0.5)
    return np.array(picture.rotate(tilt, Image.Resampling.BILINEAR)) > 127


digits = np.stack([drawn(digit, tilt) for tilt in (-20, 0, 20) for digit in range(10)])
cues = digits ^ (np.random.default_rng(0).random(digits.shape) < 0.1)

with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
    bank = store.create_bank("digits", "image", rule="multiplicative")
    bank.add(digits)
    results = bank.recall_many(cues)

exact = sum(np.array_equal(r.pattern, digit) for r, digit in zip(results, digits, strict=True))
print(f"{exact} of {len(digits)} came back exactly")
rows = digits, cues, [result.state > 0.5 for result in results]
Image.fromarray(np.vstack([np.hstack(row) for row in rows])).save("digits.png")
