"""How often a bank is right beside the best plain index, and how often it is sure and wrong."""

from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks import banks, damage
from benchmarks.measuring import table
from memory_service import Store

CUES = 300
SEED = 1


class Trial(NamedTuple):
    """Cues of one damage, and the bank's answers."""

    sources: np.ndarray
    cues: list
    results: list
    strangers: list

    @property
    def right(self):
        return np.array([r.candidates[0].id for r in self.results]) == self.sources.astype(str)

    @property
    def recalled(self):
        return np.array([result.status == "recalled" for result in self.results])

    @property
    def accepted(self):
        return np.array([result.status == "recalled" for result in self.strangers])


def filled(store, collection, **options):
    bank = store.create_bank(f"bank {len(store.banks())}", collection.kind, **options)
    bank.add(collection.patterns, ids=range(len(collection.patterns)))
    return bank


def damaged(collection, originals, way, rng):
    """Covers are strangers that are never cues themselves."""
    if collection.kind == "vector":
        deviations = collection.strangers.std(axis=0)
        return [way(x, rng, deviations) for x in originals]
    covers = collection.strangers[::4]
    return [way(x, rng, covers[rng.integers(len(covers))]) for x in originals]


def trial(bank, collection, way, rng, count=CUES):
    sources = rng.integers(len(collection.patterns), size=count)
    cues = damaged(collection, [collection.patterns[n] for n in sources], way, rng)
    unseen = [x for n, x in enumerate(collection.strangers) if n % 4]
    others = [unseen[n] for n in rng.integers(len(unseen), size=count // 2)]
    strangers = bank.recall_many(damaged(collection, others, way, rng))
    return Trial(sources, cues, bank.recall_many(cues), strangers)


class Peers:
    """faiss by L2, centred inner product and L1; for photos, pHash too. Gaps get the mean."""

    def __init__(self, collection):
        self.whole = isinstance(collection.patterns, list)
        self.rows = np.stack([self._flat(x) for x in collection.patterns])
        self.mean = self.rows.mean(axis=0)
        self.centred = self._centred(self.rows)
        if self.whole:
            self.hashes = np.stack([_phash(x) for x in collection.patterns])

    def _flat(self, x):
        if self.whole:
            x = np.array(Image.fromarray(np.ma.filled(x, 128)).convert("RGB").resize((128, 128)))
        return np.ma.filled(x.astype(np.float32), np.nan).ravel()

    @staticmethod
    def _centred(rows):
        rows = rows - rows.mean(axis=1, keepdims=True)
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)

    def fewest_errors(self, cues, sources):
        import faiss

        flat = np.stack([self._flat(cue) for cue in cues])
        flat = np.where(np.isnan(flat), self.mean, flat)
        found = {
            "L2": faiss.knn(flat, self.rows, 1)[1],
            "IP": faiss.knn(self._centred(flat), self.centred, 1, faiss.METRIC_INNER_PRODUCT)[1],
            "L1": faiss.knn(flat, self.rows, 1, faiss.METRIC_L1)[1],
        }
        if self.whole:
            hashes = np.stack([_phash(np.ma.filled(cue, 128)) for cue in cues])
            found["pHash"] = (hashes[:, None] != self.hashes).sum(axis=2).argmin(axis=1)
        return min((int((ids.ravel() != sources).sum()), name) for name, ids in found.items())


def _phash(pixels):
    import imagehash

    return imagehash.phash(Image.fromarray(pixels)).hash.ravel()


def percent(flags):
    return f"{np.mean(flags):.1%}" if len(flags) else "-"


SUMMARY = "recalled", "wrong", "strangers recalled"


def summary(trials):
    right, recalled, accepted = (
        np.concatenate([getattr(one, name) for one in trials])
        for name in ("right", "recalled", "accepted")
    )
    wrong = f"{np.sum(recalled & ~right)} of {recalled.sum():,}"
    return percent(recalled & right), wrong, f"{accepted.sum()} of {len(accepted):,}"


def compare(collection, groups, count=CUES):
    """Prints a table, and returns its trials."""
    peers, rng, trials = Peers(collection), np.random.default_rng(SEED), []

    def rows(bank):
        for total, ways in groups.items():
            own, theirs = [], 0
            for name, way in ways.items():
                own.append(one := trial(bank, collection, way, rng, count))
                errors, peer = peers.fewest_errors(one.cues, one.sources)
                theirs += errors
                yield name, f"{errors} ({peer})", np.sum(~one.right), *summary([one])
            yield f"**{total}**", theirs, sum(np.sum(~one.right) for one in own), *summary(own)
            trials.extend(own)

    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        headings = [f"{count} cues each", "peer's errors", "errors", *SUMMARY]
        table(headings, rows(filled(store, collection)))
    return trials


def calibration(trials):
    results = [result for one in trials for result in one.results + one.strangers]
    right = np.concatenate([np.pad(one.right, (0, len(one.strangers))) for one in trials])
    confidence = np.array([result.confidence for result in results])
    bins = np.digitize(confidence, [0.1, 0.4, 0.7, 0.85, 0.95, 0.99])
    chosen = [bins == n for n in np.unique(bins)]
    rows = (
        (f"{confidence[own].mean():.3f}", f"{right[own].mean():.3f}", f"{own.sum():,}")
        for own in chosen
    )
    table(["mean confidence", "share right", "cues"], rows)


PICTURES = {"all": damage.PICTURES, "all set aside": damage.SET_ASIDE}
VECTORS = {"all": damage.VECTORS}
SETS = {
    "digits": (banks.digits, PICTURES, CUES),
    "tiles": (banks.tiles, PICTURES, CUES),
    "vectors": (banks.vectors, VECTORS, CUES),
    "photos": (banks.whole_photos, {**PICTURES, "all copies": damage.COPIES}, 60),
}


def main():
    trials = []
    for name, (load, groups, count) in SETS.items():
        print(f"\n{name}\n")
        trials += compare(load(SEED), groups, count)
    print()
    calibration(trials)
