"""Write the sample photos, cues and tables again, into the folder samples/."""

from pathlib import Path

import numpy as np
from PIL import Image

from memory_service.demo import photo

PHOTOS = {"astronaut": "astronaut", "cat": "chelsea", "coffee": "coffee", "rocket": "rocket"}
folder, rng = Path("samples"), np.random.default_rng(0)

for name, source in PHOTOS.items():
    Image.fromarray(photo(source)).save(folder / "photos" / f"{name}.png")

noisy = rng.normal(photo("chelsea"), 60).clip(0, 255).astype(np.uint8)
covered = photo("astronaut")
covered[20:70, 30:90] = 0
for name, pixels in {"noisy": noisy, "covered": covered, "stranger": photo("retina")}.items():
    Image.fromarray(pixels).save(folder / "cues" / f"{name}.png")

# Made-up spectra: five peaks each, over 48 bands.
bands = np.arange(48)
centres, widths, heights = rng.uniform([0, 1, 0.3], [48, 3, 1], (12, 5, 1, 3)).transpose(3, 0, 1, 2)
spectra = (heights * np.exp(-(((bands - centres) / widths) ** 2))).sum(axis=1)
readings = rng.normal(spectra[[3, 7, 11]], 0.03)
readings[1, 10:20] = np.nan

for name, prefix, rows in ("spectra", "substance", spectra[:10]), ("readings", "reading", readings):
    lines = [["id", *(f"band{band}" for band in bands)]]
    for number, row in enumerate(rows):
        lines.append([f"{prefix}-{number}", *("" if np.isnan(x) else f"{x:.3f}" for x in row)])
    (folder / f"{name}.csv").write_text("".join(",".join(line) + "\n" for line in lines))
