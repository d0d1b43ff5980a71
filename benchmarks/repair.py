"""Repair of new readings among 5,000 stored, beside scikit-learn's KNNImputer."""

import time
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.impute import KNNImputer

from benchmarks import families
from benchmarks.measuring import ms, table
from benchmarks.recall import SEED
from memory_service import Store

STORED, NEW = 5000, 500


def measure(store, length, causes, noise, gaps):
    rng = np.random.default_rng([SEED, length, causes])
    stored, truth = np.split(families.readings(rng, STORED + NEW, length, causes, noise), [STORED])
    mean, deviation = stored.mean(axis=0), stored.std(axis=0)
    bank = store.create_bank(f"{length} {causes} {noise}", "vector")
    bank.add(stored)
    hit = rng.permuted(np.tile(np.arange(length) < gaps, (NEW, 1)), axis=1)
    gappy = np.where(hit, np.nan, truth)
    faulty = truth + hit * deviation * rng.choice([-1, 1], hit.shape) * rng.uniform(2, 6, hit.shape)

    def error(values):
        return np.sqrt(np.mean(((values - truth) / deviation)[hit] ** 2))

    imputers = (KNNImputer(n_neighbors=k, weights="distance") for k in (3, 5, 10))
    standard = [(x - mean) / deviation for x in (stored, gappy)]
    peer = min(
        error(mean + deviation * i.fit(standard[0]).transform(standard[1])) for i in imputers
    )
    bank.repair(gappy[0])
    start = time.perf_counter()
    filled = np.array([repair.values for repair in bank.repair_many(gappy)])
    seconds = (time.perf_counter() - start) / NEW
    own = error(np.where(np.isnan(filled), mean, filled))  # an unknown one counts as the mean
    named = [
        r.changed == np.flatnonzero(h).tolist()
        for r, h in zip(bank.repair_many(faulty), hit, strict=True)
    ]
    intact = [repair.status == "intact" for repair in bank.repair_many(truth)]
    unknown = [
        repair.status == "unknown" for repair in bank.repair_many(rng.permuted(truth, axis=0))
    ]
    shares = (f"{np.mean(flags):.1%}" for flags in (named, intact, unknown))
    title = f"{length}, {causes}, {noise:.0%}, {gaps}"
    return title, f"{peer:.3f}", f"{own:.3f}", f"{own / peer:.2f}", *shares, ms(seconds)


def main():
    cases = [
        (12, 3, 0.02, 2),
        (12, 4, 0.05, 2),
        (12, 3, 0.2, 2),
        (40, 8, 0.05, 6),
        (128, 16, 0.1, 16),
    ]
    headings = ["columns, causes, noise, gaps", "KNNImputer", "error", "ratio"]
    headings += ["faults named", "sound: intact", "shuffled: unknown", "a reading"]
    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        table(headings, (measure(store, *case) for case in cases))
