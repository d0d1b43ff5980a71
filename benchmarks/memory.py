"""The peak memory of a process that stores, learns and recalls 100 photos of 256 x 256."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from benchmarks.measuring import ms, peak_bytes, table
from benchmarks.photos import noisy, photos
from memory_service import Store


def measure(rule):
    originals, source = photos(100, 256)
    with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
        start = time.perf_counter()
        bank = store.create_bank("photos", shape=(256, 256), rule=rule)
        bank.add(originals, range(100))
        bank.certificate()
        learned = time.perf_counter()
        results = bank.recall_many([noisy(photo, 40, n) for n, photo in enumerate(originals)])
        recalled = time.perf_counter()
    right = sum(result.id == str(n) for n, result in enumerate(results))
    wrong = sum(result.id is not None for result in results) - right
    times = ms(learned - start), ms((recalled - learned) / 100)
    return rule, source, right, wrong, *times, f"{peak_bytes() / 1e6:.0f} MB"


def main():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        headings = ["rule", "photos", "recalled", "wrong", "store and learn", "a cue", "peak"]
        table(headings, fresh.map(measure, ["projection", "exponential"]))
