"""False answers where they come most easily: in small banks, shared frames, and odd data."""

from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import banks, damage, families
from benchmarks.banks import Collection, split
from benchmarks.measuring import table
from benchmarks.photos import published
from benchmarks.recall import SEED, SUMMARY, filled, summary, trial
from memory_service import Store

SIZES = 1, 2, 3, 10, 50


def trials(store, collection, ways, rng, count, **options):
    bank = filled(store, collection, **options)
    done = [trial(bank, collection, way, rng, count) for way in ways]
    store.delete_bank(bank.name)
    return done


def small_banks(store, rng):
    """Each row has five banks of each collection, under every damage."""
    digits, tiles, vectors = (load(SEED) for load in (banks.digits, banks.tiles, banks.vectors))
    bits = Collection("image", *((x > 127) * np.uint8(255) for x in digits[1:]))
    usual = [(digits, damage.PICTURES), (tiles, damage.PICTURES), (vectors, damage.VECTORS)]
    for rule in "exponential", "projection", "hebbian", "multiplicative":
        sources = [(bits, dict.fromkeys(range(40), damage.flipped))]
        for size in SIZES:
            done = []
            for whole, ways in sources if rule == "multiplicative" else usual:
                for start in range(0, 5 * size, size):
                    part = whole._replace(patterns=whole.patterns[start : start + size])
                    done += trials(store, part, ways.values(), rng, 10, rule=rule)
            yield f"{size}, {rule}", *summary(done)


def shared_frames(store, rng):
    """Strangers are other photos in the frame of a stored one."""
    parts = np.stack(families.tiles_of(published("CBSD68"), 96))
    plain = [lambda x, rng, other: x, damage.noise(10, 25), damage.jpeg(30, 90), damage.rescaled]
    for name, framed, bare in ("1", 1, 0), ("1 among 200 without", 1, 200), ("50", 50, 0):
        done = []
        for _ in range(10):
            chosen = rng.permutation(parts)
            found = families.framed(rng, framed + 60, 96, chosen[200:])
            stored = np.concatenate([found[:framed], chosen[:bare]])
            done += trials(store, Collection("image", stored, found[framed:]), plain, rng, 60)
        yield f"one frame: {name}", *summary(done)


def odd_data(store, rng):
    tiles = banks.tiles(SEED)
    tiles = tiles._replace(patterns=tiles.patterns[:2000])
    finishes = {
        "dark tiles": lambda x: x // 4,
        "bright tiles": lambda x: x // 4 + 192,
        "12 bits in 16": lambda x: x * np.uint16(16),
    }
    for name, finish in finishes.items():
        bank = filled(store, tiles._replace(patterns=finish(tiles.patterns)))
        ways = (
            damage.both(way, lambda x, rng, other, finish=finish: finish(x))
            for way in damage.PICTURES.values()
        )
        yield f"2,000 {name}", *summary([trial(bank, tiles, way, rng, 60) for way in ways])
    for family in families.embeddings, families.features, families.counts:
        collection = split("vector", family(rng, 11_000, 384), 10_000)
        done = trials(store, collection, damage.VECTORS.values(), rng, 200)
        yield f"10,000 generated {family.__name__}", *summary(done)


def main():
    rng = np.random.default_rng(SEED)
    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        groups = small_banks, shared_frames, odd_data
        table(["bank", *SUMMARY], (row for rows in groups for row in rows(store, rng)))
