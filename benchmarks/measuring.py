"""Timing, and tables that can be pasted into the docs."""

import statistics
import time

import numpy as np


def side_by_side(*calls, rounds=5):
    """The median seconds of each call. They take turns, so that a busy moment slows them alike."""
    times = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, taken in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]  # the first round warms up


def table(headings, rows):
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.002 else 2}f} ms"


def unit_neurons(rng, *shape):
    neurons = rng.standard_normal(shape, np.float32)
    return neurons / np.linalg.norm(neurons, axis=-1, keepdims=True)
