"""The time of a default bank through Python, HTTP and the command line."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import ms, side_by_side, table
from benchmarks.photos import noisy, photos
from benchmarks.server import served
from memory_service import Store
from memory_service.arrays import to_npy


def banks():
    for count in 24, 240:
        originals = photos(count, 128)[0]
        yield f"{count} photos, 128 x 128", "image", originals, noisy(originals[:24], 20)
    rng = np.random.default_rng(0)
    for count in 1000, 10_000, 100_000:
        vectors = rng.standard_normal((count, 384), np.float32)
        yield f"{count:,} vectors of 384", "vector", vectors, rng.normal(vectors[:24], 0.3)


def measure(title, kind, patterns, cues):
    with TemporaryDirectory() as folder, Store(database := f"{folder}/memory.db") as store:
        bank = store.create_bank("bank", kind)
        start = time.perf_counter()
        bank.add(patterns)
        stored = time.perf_counter() - start
        (cue := Path(folder, "cue.npy")).write_bytes(to_npy(cues[0]))
        command = [sys.executable, "-m", "memory_service", "recall", "bank", cue, "--db", database]
        with served(database) as client:
            body = cue.read_bytes()
            one, batch, http = side_by_side(
                lambda: bank.recall(cues[0]),
                lambda: bank.recall_many(cues),
                lambda: client.post("banks/bank/recall", content=body).raise_for_status(),
                rounds=15,
            )
        [shell] = side_by_side(
            lambda: subprocess.run(command, check=True, capture_output=True), rounds=3
        )
    return title, *map(ms, (stored, one, batch / len(cues), http, shell))


def main():
    headings = ["bank", "store all", "recall", "a cue of 24", "over HTTP", "command line"]
    table(headings, (measure(*bank) for bank in banks()))
