"""The demonstration: public-domain photos that come with scikit-image, damaged and recalled."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data

from memory_service import comparing
from memory_service.denoising import denoise
from memory_service.errors import NotFound
from memory_service.results import Result
from memory_service.store import Store

SIDE = 128
ENCODINGS = "complex", "quaternion", "octonion"
RULES = "projection", "exponential"
_STRANGER = "immunohistochemistry"


class Case(NamedTuple):
    name: str
    damage: str
    original: np.ndarray
    cue: np.ndarray
    mask: np.ndarray | None


class Trial(NamedTuple):
    encoding: str
    rule: str
    cases: list[Case]
    results: list[Result]
    stranger: Result
    seconds: float


def photo(name: str) -> np.ndarray:
    return np.array(ImageOps.fit(Image.fromarray(getattr(data, name)()), (SIDE, SIDE)))


def damaged_photos() -> list[Case]:
    rng = np.random.default_rng(0)

    def noisy(name: str, sigma: int) -> Case:
        original = photo(name)
        cue = rng.normal(original, sigma).round().clip(0, 255).astype(np.uint8)
        return Case(name, f"noise, sigma {sigma}", original, cue, None)

    def painted(name: str, damage: str, where: np.ndarray, paint: np.ndarray | int) -> Case:
        original = photo(name)
        cue = np.where(where[..., None], paint, original).astype(np.uint8)
        return Case(name, damage, original, cue, ~where if "mask" in damage else None)

    rows, columns = np.indices((SIDE, SIDE))
    specks = 255 * rng.integers(2, size=(SIDE, SIDE, 1))
    return [
        noisy("astronaut", 40),
        noisy("chelsea", 80),
        painted("coffee", "40% salt and pepper", rng.random((SIDE, SIDE)) < 0.4, specks),
        painted("rocket", "half gone, with a mask", rows > columns, 128),
        painted("retina", "a black box", (abs(rows - 60) < 28) & (abs(columns - 50) < 36), 0),
        noisy("hubble_deep_field", 25),
    ]


def two_valued(pixels: np.ndarray) -> np.ndarray:
    grey = pixels.mean(axis=2)
    return (grey > np.median(grey)) * np.uint8(255)


def with_flipped_bits(case: Case, seed: int) -> Case:
    original = two_valued(case.original)
    flipped = np.random.default_rng(seed).random(original.shape) < 0.2
    return Case(
        case.name, "20% of bits flipped", original, np.where(flipped, ~original, original), None
    )


def run(database: Path) -> list[Trial]:
    cases, stranger = damaged_photos(), photo(_STRANGER)
    bits = [with_flipped_bits(case, seed) for seed, case in enumerate(cases)]
    with Store(database) as store:
        trials = [_try(store, e, rule, cases, stranger) for rule in RULES for e in ENCODINGS]
        return [*trials, _try(store, "bipolar", "multiplicative", bits, two_valued(stranger))]


def _try(store: Store, encoding: str, rule: str, cases: list[Case], stranger: np.ndarray) -> Trial:
    name = f"demo-{encoding}-{rule}"
    with suppress(NotFound):
        store.delete_bank(name)
    bank = store.create_bank(name, "image", encoding=encoding, rule=rule)
    bank.add([case.original for case in cases], ids=[case.name for case in cases])
    answer = bank.recall(stranger)  # first, so that learning is not timed
    start = time.perf_counter()
    results = bank.recall_many([case.cue for case in cases], [case.mask for case in cases])
    return Trial(encoding, rule, cases, results, answer, time.perf_counter() - start)


def summary(trial: Trial) -> list[str]:
    cases = trial.cases
    pairs = list(zip(cases, trial.results, strict=True))
    exact = sum(r.pattern is not None and np.array_equal(r.pattern, c.original) for c, r in pairs)
    return [
        trial.encoding,
        trial.rule,
        f"{exact} of {len(cases)}",
        trial.stranger.status,
        _decibels(np.median([_psnr(case.cue, case.original) for case in cases])),
        _decibels(np.median([_psnr(result.state, case.original) for case, result in pairs])),
        f"{np.mean([result.sweeps for result in trial.results]):.1f}",
        f"{1000 * trial.seconds / len(cases):.1f}",
    ]


def sheet(trials: list[Trial]) -> Image.Image:
    """A column for each photo: the original, the cue, and the state of each network of weights."""
    cases = trials[0].cases
    rows = {
        "original": [(case.original, case.name.replace("_", " ")) for case in cases],
        "cue": [(case.cue, case.damage) for case in cases],
    }
    for trial in (trial for trial in trials if trial.rule != "exponential"):
        if trial.cases is not cases:
            rows["black and\nwhite cue"] = [(case.cue, case.damage) for case in trial.cases]
        rows[f"{trial.encoding}\nnetwork's\nstate"] = [
            (
                result.state,
                f"{result.status}, {_decibels(_psnr(result.state, case.original), ' dB')}",
            )
            for case, result in zip(trial.cases, trial.results, strict=True)
            if result.state is not None
        ]
    left, top, across, down = 96, 10, SIDE + 10, SIDE + 26
    picture = Image.new("RGB", (left + across * len(cases), top + down * len(rows)), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(12)
    for row, (title, cells) in enumerate(rows.items()):
        y = top + row * down
        draw.text((10, y + SIDE // 2), title, "black", ImageFont.load_default(14), "lm")
        for column, (pixels, caption) in enumerate(cells):
            picture.paste(Image.fromarray(pixels), (left + column * across, y))
            draw.text((left + column * across, y + SIDE + 3), caption, "#444", font)
    return picture


def denoised_photo(path: Path) -> tuple[float, float]:
    """Draw one that the built-in memory has not seen. Returns its PSNR before and after."""
    original = data.retina()[500:900, 60:460]
    noisy = np.random.default_rng(0).normal(original, 25).round().clip(0, 255).astype(np.uint8)
    clean = denoise(noisy)
    comparing.sheet({"noise of sigma 25, not announced": comparing.details(noisy, clean)}).save(
        path
    )
    return _psnr(noisy, original), _psnr(clean, original)


def _psnr(pixels: np.ndarray | None, original: np.ndarray) -> float:
    error = np.mean((np.asarray(pixels, float) - original) ** 2)
    return float(10 * np.log10(255**2 / error)) if error else np.inf


def _decibels(psnr: float, unit: str = "") -> str:
    return "exact" if np.isinf(psnr) else f"{psnr:.0f}{unit}"
