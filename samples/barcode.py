"""Repair a noisy 2-of-5 barcode, in which each digit is five bars and two of them are wide."""

from itertools import combinations
from tempfile import TemporaryDirectory

import numpy as np

from memory_service import Store

# The wide bars' weights add up to the digit, and 11 stands for 0.
WEIGHTS = 1, 2, 4, 7, 0
BARS = {
    (WEIGHTS[a] + WEIGHTS[b]) % 11: np.isin(range(5), (a, b)) for a, b in combinations(range(5), 2)
}


def digits(bits):
    read = (np.dot(bars, WEIGHTS) % 11 if sum(bars) == 2 else "?" for bars in bits.reshape(-1, 5))
    return "".join(map(str, read))


printed = np.concatenate([BARS[int(digit)] for digit in "31415926"])
widths = np.random.default_rng(0).normal(printed, 0.3).clip(0, 1)

with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
    bank = store.create_bank(
        "barcode", "code", shape=40, constraints="exactly 2 in each group of 5"
    )
    print(f"{bank.capacity:,} valid words, and none is stored")
    print("printed    ", digits(printed))
    print("thresholded", digits(widths > 0.5))
    print("repaired   ", digits(bank.recall(widths).pattern))
