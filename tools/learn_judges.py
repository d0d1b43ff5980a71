"""Fit the judges in learning/recall/judges.npz, on generated banks and damage.

    python -m tools.learn_judges

It needs scikit-learn, and takes about half an hour. Run it after any change to the signs.
Cues go through the stages of a real recall, under the judges that are there, and every run of the
network on the way is an example.
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks import damage, families
from benchmarks.damage import flipped
from benchmarks.scenes import as_bytes
from learning.recall import judge
from memory_service.contents import Contents
from memory_service.kinds import kind_of
from memory_service.search import attempts
from memory_service.settings import Settings

BANKS = {"pictures": 2000, "vectors": 4000}
SIZES = [1, 1, 2, 3, 5, 10, 20, 50, 200, 1000, 5000]

MILD = [damage.noise(1, 30), damage.jpeg(10, 90), damage.gamma, damage.rescaled]
LIGHT = [lambda x, rng, other: x, damage.noise(0.3, 25), damage.jpeg(30, 95), damage.rescaled]
TO_PICTURES = [
    *damage.PICTURES.values(),
    *MILD,
    *LIGHT,
    damage.noise(20, 70),
    damage.noise(80, 140),
    damage.salt(0.02, 0.4),
    *(damage.cover(paint, 0.05, 0.5) for paint in (0, 128, 255, None)),
]
TO_VECTORS = [
    *damage.VECTORS.values(),
    lambda x, rng, other: x,
    damage.jitter(0.0005, 0.02),
    damage.jitter(0.02, 0.3),
    damage.jitter(0.2, 0.8),
    damage.outliers(0.02, 0.4),
    damage.missing(0.1, 0.8),
    damage.both(damage.jitter(0.1, 0.6), damage.missing(0.1, 0.6)),
    damage.both(damage.jitter(0.1, 0.6), damage.outliers(0.02, 0.2)),
    damage.scaled,
    lambda x, rng, other: x * rng.normal(1, rng.uniform(0.01, 0.2), x.shape),
    lambda x, rng, other: x * (rng.random(x.shape) > rng.uniform(0.05, 0.3)),
]
#: Stronger noise would hide a variation altogether.
TO_VARIATIONS = [
    damage.jitter(0, 0.1),
    damage.both(damage.jitter(0, 0.1), damage.outliers(0.02, 0.3)),
    damage.both(damage.jitter(0, 0.1), damage.missing(0.1, 0.5)),
    damage.both(damage.jitter(0, 0.1), damage.scaled),
]


class Lesson(NamedTuple):
    options: dict
    stored: np.ndarray
    strangers: np.ndarray
    ways: list
    #: A last step for every pattern and cue.
    finish: Callable
    #: Strangers that lie near stored vectors, as a paraphrase's embedding does.
    variations: Sequence = ()


def pick(rng, options):
    return options[rng.integers(len(options))]


def as_floats(pixels):
    return pixels / 255


def picture_bank(rng):
    count, side = pick(rng, SIZES), pick(rng, [16, 24, 32, 32, 32, 32, 48, 64, 128])
    f = families
    family = pick(
        rng, [f.parts] * 7 + [f.glyphs] * 4 + [f.framed] * 4 + [f.forms] * 2 + [f.pages, f.textures]
    )
    if family is f.glyphs:
        side, count = 28, min(count, 3000)
    elif family is not f.parts or side > 32:
        side, count = max(side, 32), min(count, 50 if side > 64 else 200)
    count = max(count, 3) if family is f.forms else count  # or the fields look like damage
    whole = side >= 48 and family is not f.textures and rng.random() < 0.6
    size = int(side * pick(rng, [1.5, 1.5, 3 if count <= 20 else 2])) if whole else side
    found = family(rng, count + 30, size)
    if family is f.framed and count > 1 and rng.random() < 0.6:
        found[: count - 1] = f.parts(rng, count - 1, size)
    if found.ndim == 4 and rng.random() < 0.3:
        found = found[..., 1].copy()
    if family in (f.parts, f.textures) and rng.random() < 0.1:
        found[0] = pick(rng, [0, 128, 255])
    ways = [*TO_PICTURES, *list(damage.COPIES.values()) * 2 * (whole and family is f.parts)]
    ways += LIGHT * 5 * (family is f.framed)
    options = {"shape": (side, side), "rule": None, "encoding": None}
    if family in (f.glyphs, f.pages, f.textures) and found.ndim == 3 and rng.random() < 0.3:
        found, ways = (found > 127) * np.uint8(255), [flipped] * 5 + [damage.cover(0, 0.1, 0.4)]
        options["rule"] = pick(rng, [None, "multiplicative"])
    elif rng.random() < 0.35:
        options["encoding"] = pick(rng, ["complex", "quaternion", "octonion"])
    finish = np.asanyarray
    if len(ways) > 6 and rng.random() < 0.25:
        finish = pick(rng, [lambda x: x * np.uint16(16), lambda x: x // 4, as_floats])
        ways += (
            [lambda x, rng, other: rng.normal(x, rng.uniform(5, 90))] * 10 * (finish is as_floats)
        )
    return Lesson({"kind": "image", **options}, found[:count], found[count:], ways, finish)


def has_main_directions(stored):
    """Without them, nothing could tell a small variation from noise."""
    if len(stored) < 200 or stored.shape[1] < 12:
        return False
    standard = (stored[:200] - stored.mean(axis=0)) / (stored.std(axis=0) + 1e-9)
    main = np.linalg.svd(standard[:128], full_matrices=False)[2][: stored.shape[1] // 3]
    along = np.sum((standard[128:] @ main.T) ** 2) / np.sum(standard[128:] ** 2)
    return along > len(main) / stored.shape[1] + 0.08


def vector_bank(rng):
    f = families
    family = pick(
        rng,
        [f.skewed, f.counts, f.ratings, f.spectra, f.features, f.tags]
        + [f.independent, f.clustered, f.readings, f.embeddings] * 2,
    )
    length = pick(rng, [2, 3, 4, 6, 8, 12, 12, 16, 32, 32, 64, 128, 128, 384])
    if family in (f.counts, f.spectra, f.features, f.embeddings, f.tags):
        length = pick(rng, [32, 64, 128, 384, 768])
    count = min(pick(rng, [*SIZES, 30_000]), 2_000_000 // length)
    found = family(rng, count + 100, length)
    if count > 2 and rng.random() < 0.15:  # near-duplicates
        twins = damage.jitter(0, pick(rng, [0, 0.02, 0.3]))(
            found[: count // 3], rng, found.std(axis=0)
        )
        found[count // 3 : count // 3 * 2] = twins
    variations = []
    if family in (f.embeddings, f.features, f.readings) and has_main_directions(found[:count]):
        changes = rng.uniform(0.2, 0.7, (14, 1)) * (found[-14:] - found[-28:-14])
        variations = found[rng.integers(count, size=14)] + changes
    options, ways = {"shape": length, "rule": None, "encoding": None}, TO_VECTORS
    if family is f.ratings and found.max() == 1:
        options["rule"] = pick(rng, [None, "multiplicative"])
        ways = [flipped] if options["rule"] else [*ways, *[flipped] * 10]
    elif rng.random() < 0.15:
        options["encoding"] = pick(rng, ["quaternion", "octonion"])
    return Lesson(
        {"kind": "vector", **options}, found[:count], found[count:], ways, np.asanyarray, variations
    )


def examples(name, seed):
    """Signs, and whether the source was the winner (0), another candidate (1) or none (2)."""
    rng = np.random.default_rng([seed, name == "pictures"])
    lesson = picture_bank(rng) if name == "pictures" else vector_bank(rng)
    options, stored, strangers, ways, finish, variations = lesson
    settings = Settings.chosen(columns=None, **options)
    kind = kind_of(settings)
    kind = kind_of(settings.with_shape(kind.shape_for(kind.read(stored[0]))))
    working = {str(n): kind.pattern(finish(x))[1] for n, x in enumerate(stored)}
    judged = Settings(**{**vars(kind.settings), "rule": "exponential"})
    contents = Contents(kind.settings, 1, working)
    contents.settings = judged  # the other rules' networks have no part in the signs
    deviations, cues, sources = np.concatenate([stored[:200], strangers]).std(axis=0), [], []
    for _ in range(70):
        source = rng.integers(len(stored)) if rng.random() < 0.55 else -1
        if source >= 0 and rng.random() < 0.2:
            source = pick(rng, [0, len(stored) - 1])  # the flat one, or the one in a frame
        x, other = (
            stored[source] if source >= 0 else pick(rng, strangers[5:]),
            pick(rng, strangers[:5]),
        )
        if source < 0 and (stored[:200] == x).all(axis=tuple(range(1, stored.ndim))).any():
            continue
        if name == "vectors":
            other = deviations
        elif source < 0 and rng.random() < 0.15:
            a, b = stored[rng.integers(len(stored), size=2)]
            odd = [rng.integers(256, size=x.shape), np.full(x.shape, pick(rng, [0, 255, 90]))]
            x = as_bytes(pick(rng, odd + [a / 2 + b / 2] * 2 * bool((a != b).mean() > 0.5)))
            if (stored[0] == x).all():
                continue
        elif np.mean(other == x) > 0.2 and len(ways) > 6:  # or it would share the frame
            other = np.array(Image.fromarray(other).rotate(45))
        x = pick(rng, ways)(x, rng, other)
        if not np.ma.isMaskedArray(x) and len(ways) > 6:
            if x.dtype == np.uint8 and rng.random() < 0.15:
                x = pick(rng, MILD)(x, rng, other)
            if rng.random() < 0.1 and not np.isnan(x).any():
                x = damage.masked(lambda x, rng, other: x)(x, rng, other)
        cues.append(kind.cue(finish(x), None))
        sources.append(source)
    for x in variations:
        cues.append(kind.cue(pick(rng, TO_VARIATIONS)(x, rng, deviations), None))
        sources.append(-1)
    rows = []
    for n, (_, _, outcome) in attempts(contents, cues, None) if cues else ():
        place = [*outcome.candidates, sources[n]].index(sources[n])
        rows.append(
            [*outcome.signs, 2 if place == len(outcome.candidates) else min(place, 1), seed]
        )
    return np.array(rows, np.float32)


def gathered(name, seeds):
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        found = pool.map(examples, [name] * len(seeds), seeds, chunksize=4)
        return np.concatenate([rows for rows in found if len(rows)])


def fitted(rows):
    """The layers of a perceptron."""
    from sklearn.neural_network import MLPClassifier

    # In float32, the weights of idle units would decay to denormal numbers, which are slow.
    signs, labels = np.arcsinh(rows[:, :-2], dtype=float), rows[:, -2].astype(int)
    mean, deviation = signs.mean(axis=0), signs.std(axis=0) + 0.01
    model = MLPClassifier((96, 48), alpha=0.1, batch_size=512, random_state=0, warm_start=True)
    for rate, epochs in (1e-3, 30), (1e-4, 8):
        model.set_params(learning_rate_init=rate, max_iter=epochs)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            model.fit((signs - mean) / deviation, labels)
    model.coefs_[0] /= deviation[:, None]
    model.intercepts_[0] -= mean @ model.coefs_[0]
    layers = (np.vstack(pair).T for pair in zip(model.coefs_, model.intercepts_, strict=True))
    return [np.ascontiguousarray(layer.round(7), np.float32) for layer in layers]


if __name__ == "__main__":
    layers = {}
    for name, banks in BANKS.items():
        rows = gathered(name, range(banks))
        print(f"{name}: {len(rows):,} examples", file=sys.stderr)
        layers |= {f"{name}.{n}": layer for n, layer in enumerate(fitted(rows))}
    np.savez_compressed(judge.FILE, **layers)
