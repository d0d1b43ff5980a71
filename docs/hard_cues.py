"""Draw docs/hard-cues.png: python -m docs.hard_cues"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from benchmarks import damage, families
from memory_service import Store

WAYS = {
    "half black": damage.cover(0),
    "half another picture": damage.cover(None),
    "70% salt and pepper": damage.salt(0.7, 0.7),
    "written on": damage.text,
    "shifted, relit, noise": damage.PICTURES["shifted, relit, noise"],
    "masked, JPEG": damage.PICTURES["masked, gamma, JPEG"],
    "never stored": damage.noise(10, 10),
}
ROWS = "original", "cue", "nearest by L2", "memory-service", "distrusted"
SIDE, LEFT, TOP, GAP = 128, 118, 26, 8

rng = np.random.default_rng(0)
photos = data.astronaut(), data.chelsea(), data.coffee(), data.rocket()
tiles = np.stack(families.tiles_of(photos, 64))
tiles = tiles[np.argsort(-tiles.std(axis=(1, 2, 3)))]  # the cues are those with most to see
stored = np.delete(tiles, len(WAYS) - 1, axis=0)

size = LEFT + len(WAYS) * (SIDE + GAP), TOP + len(ROWS) * (SIDE + GAP)
sheet, font = Image.new("RGB", size, "white"), ImageFont.load_default(13)
draw = ImageDraw.Draw(sheet)
for row, title in enumerate(ROWS):
    draw.text((GAP, TOP + row * (SIDE + GAP) + SIDE // 2), title, "black", font, "lm")

with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
    bank = store.create_bank("tiles")
    bank.add(stored)
    for column, (name, way) in enumerate(WAYS.items()):
        cue = way(tiles[column], rng, data.immunohistochemistry()[:64, :64])
        result, shown = bank.recall(cue), np.ma.filled(cue, 128)
        nearest = stored[((stored - shown.astype(float)) ** 2).sum(axis=(1, 2, 3)).argmin()]
        distrusted = np.uint8(255 * result.damage)
        x = LEFT + column * (SIDE + GAP)
        draw.text((x, GAP), name, "black", font)
        for row, pixels in enumerate([tiles[column], shown, nearest, result.pattern, distrusted]):
            y = TOP + row * (SIDE + GAP)
            if pixels is None:
                draw.text((x + SIDE // 2, y + SIDE // 2), result.status, "black", font, "mm")
            else:
                sheet.paste(Image.fromarray(pixels).resize((SIDE, SIDE), 0), (x, y))

sheet.save(Path(__file__).with_name("hard-cues.png"), optimize=True)
