"""White noise of known strength, beside bm3d, scikit-image and OpenCV."""

import time
from tempfile import TemporaryDirectory

import bm3d
import cv2
import numpy as np
from skimage.restoration import denoise_nl_means, denoise_wavelet

from benchmarks.measuring import table
from benchmarks.photos import bundled_photos, psnr, published
from benchmarks.scenes import as_bytes, page
from memory_service import Store, denoise


def by_bm3d(noisy, sigma):
    return (bm3d.bm3d_rgb if noisy.ndim == 3 else bm3d.bm3d)(noisy, sigma)


def by_opencv(noisy, sigma):
    return cv2.fastNlMeansDenoising(as_bytes(255 * noisy), h=0.85 * 255 * sigma) / 255


OURS = {
    "`instant`": lambda noisy, sigma: denoise(noisy, sigma, "instant"),
    "`fast`": lambda noisy, sigma: denoise(noisy, sigma, "fast"),
}
PEERS = {
    "bm3d": by_bm3d,
    "scikit-image, NL-means": lambda noisy, sigma: denoise_nl_means(
        noisy, 5, 6, 0.5 * sigma, sigma=sigma, channel_axis=-1
    ),
    "scikit-image, wavelet": lambda noisy, sigma: denoise_wavelet(
        noisy, sigma, convert2ycbcr=True, channel_axis=-1
    ),
    "OpenCV, NL-means": by_opencv,
}


def with_noise(image, sigma, seed):
    """Unclipped floats, as in published figures."""
    return np.random.default_rng(seed).normal(image / 255, sigma / 255).astype(np.float32)


def compared(methods, images, sigma):
    """Each method's mean PSNR and seconds a megapixel. They take turns, image by image."""
    scores, seconds = np.zeros((2, len(methods)))
    for method in methods:
        method(with_noise(images[0][:128, :128], sigma, 0), sigma / 255)
    for seed, image in enumerate(images):
        noisy = with_noise(image, sigma, seed)
        for n, method in enumerate(methods):
            time.sleep(0.1)  # for the last method's threads to stop spinning
            start = time.perf_counter()
            clean = method(noisy, sigma / 255)
            seconds[n] += time.perf_counter() - start
            scores[n] += psnr(255 * clean.clip(0, 1), image) / len(images)
    return scores, seconds * 1e6 / sum(image.shape[0] * image.shape[1] for image in images)


def against_bm3d(name, images, sigma, ours=OURS["`fast`"]):
    (own, peer), (fast, slow) = compared([ours, by_bm3d], images, sigma)
    return name, sigma, f"{own:.2f}", f"{peer:.2f}", f"{fast:.2f}", f"{slow / fast:.0f}x"


def text_bank():
    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        bank = store.create_bank("pages", "patch")
        bank.add([page(seed, 12 + 2 * (seed % 4), 512) for seed in range(40)])
        start = time.perf_counter()
        bank.learn()
        name = f"text, with a patch bank learned in {time.perf_counter() - start:.0f} s"
        pages = [page(seed, 12 + 2 * (seed % 4), 512) for seed in range(100, 104)]
        yield against_bm3d("text", pages, 25)
        yield against_bm3d(name, pages, 25, lambda noisy, sigma: denoise(noisy, sigma, bank=bank))


def main():
    photos = published("CBSD68") or list(bundled_photos(12, 256))
    everything = dict(zip(OURS, compared(OURS.values(), photos, 25)[0], strict=True))
    methods, some = OURS | PEERS, photos[3::6]
    rows = zip(methods, *compared(methods.values(), some, 25), strict=True)
    table(
        ["method", f"dB, all {len(photos)}", f"dB, {len(some)} of them", "s a megapixel"],
        (
            (name, f"{everything[name]:.2f}" if name in OURS else "", f"{score:.2f}", f"{took:.2f}")
            for name, score, took in rows
        ),
    )
    print()
    sets = {name: images for name in ("Set12", "saturated") if (images := published(name))}
    rows = [against_bm3d(name, sets[name], sigma) for name in sets for sigma in (15, 25, 50)]
    headings = ["images", "sigma", "`fast`, dB", "bm3d, dB", "s a megapixel", "speed-up"]
    table(headings, [*rows, *text_bank()])
