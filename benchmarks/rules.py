"""The share recalled under each rule and encoding, in banks that all of them can hold."""

from itertools import product
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import banks, damage, families
from benchmarks.measuring import table
from benchmarks.recall import SEED, SUMMARY, filled, summary, trial
from memory_service import Store

OPTIONS = list(
    product(["exponential", "projection", "hebbian"], ["complex", "quaternion", "octonion"])
)


def compare(store, title, collection, ways):
    columns = []
    for rule, encoding in OPTIONS:
        bank = filled(store, collection, rule=rule, encoding=encoding)
        rng = np.random.default_rng(SEED)
        trials = [trial(bank, collection, way, rng, 100) for way in ways.values()]
        shares = (f"{np.mean(one.recalled & one.right):.0%}" for one in trials)
        columns.append([*shares, *summary(trials)[1:]])
    headings = [title, *(f"{rule[:4]}. {encoding[:4]}." for rule, encoding in OPTIONS)]
    table(headings, zip([*ways, *SUMMARY[1:]], *columns, strict=True))


def main():
    tiles = banks.tiles(SEED)
    tiles = tiles._replace(patterns=tiles.patterns[:20])
    vectors = families.clustered(np.random.default_rng(SEED), 1016, 1024, 4, 0.5)
    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        compare(store, "20 tiles", tiles, damage.PICTURES)
        print()
        compare(store, "16 vectors of 1,024", banks.split("vector", vectors, 16), damage.VECTORS)
