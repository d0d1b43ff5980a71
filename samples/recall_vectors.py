"""Recall one of 1,000 vectors from a noisy copy with half of its values missing."""

from tempfile import TemporaryDirectory

import numpy as np

from memory_service import Store

rng = np.random.default_rng(0)
vectors = rng.normal(size=(1000, 128))
cue = rng.normal(vectors[417], 0.2)
cue[64:] = np.nan

with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
    bank = store.create_bank("vectors", kind="vector")
    bank.add(vectors, ids=range(1000))
    result = bank.recall(cue)
    print(result.status, result.id, "exact:", np.array_equal(result.pattern, vectors[417]))
