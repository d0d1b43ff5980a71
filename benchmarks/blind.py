"""Denoising with no options: unknown noise, impulses, clean images and large ones."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy.ndimage import median_filter

from benchmarks.measuring import table
from benchmarks.photos import bundled_photos, noisy, psnr, published
from benchmarks.scenes import salted, specimen, through_a_camera, through_jpeg
from benchmarks.server import served
from memory_service import denoise


def row(name, cues, truths, rival="", by=None):
    def scores(images):
        return np.array([psnr(image, true) for image, true in zip(images, truths, strict=True)])

    before, after = scores(cues), scores(map(denoise, cues))
    other = f"{scores(map(by, cues)).mean():.2f}, {rival}" if by else ""
    return name, f"{before.mean():.2f}", f"{after.mean():.2f}", f"{min(after - before):+.1f}", other


def kinds_of_noise(photos):
    for sigma in 10, 25, 50:
        cues = [noisy(photo, sigma, seed) for seed, photo in enumerate(photos)]
        given = lambda cue: denoise(cue, sigma)  # noqa: B023, E731
        yield row(f"white, sigma {sigma}, clipped", cues, photos, "sigma given", given)
    yield row(
        "white, sigma 15, then JPEG 75", [through_jpeg(noisy(p, 15), 75) for p in photos], photos
    )
    truths = [through_a_camera(photo, None) for photo in photos]
    yield row("a simulated Bayer sensor", [through_a_camera(p, 100) for p in photos], truths)
    if shots := published("camera", "*_real.JPG"):
        means = published("camera", "*_mean.JPG")
        yield row(f"{len(shots)} real high-ISO photos", shots, means)
        shots, means = ([image for n, image in enumerate(all_) if n % 5] for all_ in (shots, means))
        yield row(f"the {len(shots)} of them not tuned on", shots, means)
    for name, whole in ("values", False), ("whole pixels", True):
        cues = [salted(photo, 0.2, seed, whole) for seed, photo in enumerate(photos)]
        median = lambda cue: median_filter(cue, 3, axes=(0, 1))  # noqa: E731
        yield row(f"salt and pepper on 20% of {name}", cues, photos, "3 x 3 median", median)


def by_anscombe(counts):
    """With the gain known, and Makitalo and Foi's closed form of the unbiased inverse."""
    even = 2 * np.sqrt(counts + 3 / 8)
    d = np.maximum(even.max() * denoise(even / even.max(), 1 / even.max()), 1.3)
    return d * d / 4 + 0.306 / d - 1.375 / d**2 + 0.765 / d**3 - 1 / 8


def photon_noise():
    for photons in 30, 200:
        measures = []
        for seed in range(10, 16):
            light, spots = specimen(seed)
            counts = np.random.default_rng(seed).poisson(photons * light)
            ours = (denoise((100 + 4 * counts).astype(np.uint16)) - 100.0) / 4
            results = np.array([counts, ours, by_anscombe(counts)]) / photons
            y, x = spots
            heights = [np.median(one[y, x] - one[y + 5, x]) for one in (results[1], light)]
            measures.append(
                [*(psnr(255 * one, 255 * light) for one in results), np.divide(*heights)]
            )
        *decibels, kept = np.mean(measures, axis=0)
        yield photons, *(f"{score:.2f}" for score in decibels), f"{kept:.0%}"


def timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def command(*arguments):
    """Returns the process's peak memory in bytes."""
    program = (
        "import atexit; from benchmarks.measuring import peak_bytes; "
        "atexit.register(lambda: print(peak_bytes())); from memory_service.cli import main; main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, "denoise", *arguments])
    return int(printed.split()[-1])


def sizes(folder):
    parts = bundled_photos(6, 500)
    with served(folder / "memory.db") as client:
        for down, across in (1, 1), (1, 1), (3, 3), (8, 12):
            rows = [np.hstack([parts[(y + x) % 6] for x in range(across)]) for y in range(down)]
            image = np.vstack([noisy(strip, 20, seed) for seed, strip in enumerate(rows)])
            Image.fromarray(image).save(path := folder / "noisy.png", compress_level=1)
            python, _ = timed(lambda: denoise(image))  # noqa: B023
            http, answer = timed(
                lambda: client.post("denoise", content=path.read_bytes(), timeout=600)
            )
            answer.raise_for_status()
            line, peak = timed(lambda: command(path, "--out", folder / "clean"))
            yield (
                down * across / 4,
                *(f"{s:.2f} s" for s in (python, http, line)),
                f"{peak / 1e6:.0f} MB",
            )


def main():
    with TemporaryDirectory() as folder:
        _, *rows = sizes(Path(folder))  # the first warms up
    table(["megapixels", "Python", "HTTP", "command line", "its peak"], rows)
    everything = published("CBSD68") or list(bundled_photos(12, 256))
    print()
    table(
        ["noise", "noisy, dB", "denoised", "least gain", "beside"], kinds_of_noise(everything[1::3])
    )
    print()
    table(["photons", "noisy, dB", "denoised", "Anscombe", "faint spots keep"], photon_noise())
    changes = np.array([psnr(denoise(photo), photo) for photo in everything])
    print(
        f"\nOf {len(changes)} clean photos, {np.sum(changes > 50)} stay within 50 dB and "
        f"{np.sum(changes > 40)} within 40 dB; the most changed is at {changes.min():.1f} dB."
    )
