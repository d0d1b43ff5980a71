"""The time of a cue, and the memory of a bank, beside faiss's flat indexes."""

import gc
import tracemalloc
from tempfile import TemporaryDirectory

import faiss
import numpy as np

from benchmarks import banks, damage
from benchmarks.measuring import ms, side_by_side, table
from benchmarks.recall import SEED, damaged, filled
from memory_service import Store

SINGLES, BATCH = 100, 1000


def as_floats(cues):
    return np.nan_to_num(np.array([np.ma.filled(cue, 0).ravel() for cue in cues], np.float32))


def held_bytes(database, name, cue):
    """What a store holds once it has answered a cue."""
    tracemalloc.start()
    with Store(database) as store:
        store.bank(name).recall(cue)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held


def measure(title, collection, ways):
    rng, ways = np.random.default_rng(SEED), list(ways.values())
    sources = collection.patterns[rng.integers(len(collection.patterns), size=BATCH)]
    light = np.array(damaged(collection, sources, ways[0], rng))
    mixed = [damaged(collection, [x], ways[n % len(ways)], rng)[0] for n, x in enumerate(sources)]
    rows, flat_light, flat_mixed = map(as_floats, (collection.patterns, light, mixed))
    l2, l1 = (faiss.IndexFlat(rows.shape[1], m) for m in (faiss.METRIC_L2, faiss.METRIC_L1))
    l2.add(rows)
    l1.add(rows)
    with TemporaryDirectory() as folder, Store(database := f"{folder}/memory.db") as store:
        bank = filled(store, collection)
        races = {
            ("one cue, beside L2", SINGLES): (
                lambda: [bank.recall(cue) for cue in light[:SINGLES]],
                lambda: [l2.search(cue[None], 5) for cue in flat_light[:SINGLES]],
            ),
            ("a batch, beside L2", BATCH): (
                lambda: bank.recall_many(light),
                lambda: l2.search(flat_light, 5),
            ),
            ("all damage, beside L1", BATCH): (
                lambda: bank.recall_many(mixed),
                lambda: l1.search(flat_mixed, 5),
            ),
        }
        for (job, count), calls in races.items():
            own, peer = side_by_side(*calls, rounds=3, pause=0.3)
            yield title, job, ms(own / count), ms(peer / count), f"{peer / own:.1f}x"
        own, peer = held_bytes(database, bank.name, light[0]), rows.nbytes
        yield title, "memory", f"{own / 1e6:.0f} MB", f"{peer / 1e6:.0f} MB", f"{peer / own:.1f}x"


def main():
    sets = [("tiles", banks.tiles, damage.PICTURES), ("vectors", banks.vectors, damage.VECTORS)]
    rows = (row for title, load, ways in sets for row in measure(title, load(SEED), ways))
    table(["bank", "job", "memory-service", "faiss", "ratio"], rows)
