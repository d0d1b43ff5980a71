"""Timing, and tables that can be pasted into the docs."""

import math
import resource
import statistics
import sys
import time

import numpy as np


def side_by_side(*calls, rounds=5, pause=0):
    """The median seconds of each call. They take turns, so that a busy moment slows them alike.

    A `pause` before each lets BLAS's idle threads, which spin for a while, give up their cores.
    An untimed call then warms the caches again.
    """
    times = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, taken in zip(calls, times, strict=True):
            if pause:
                time.sleep(pause)
                call()
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]  # the first round warms up


def table(headings, rows):
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{max(0, 2 - math.floor(math.log10(seconds * 1000)))}f} ms"


def unit_neurons(rng, *shape):
    neurons = rng.standard_normal(shape, np.float32)
    return neurons / np.linalg.norm(neurons, axis=-1, keepdims=True)


def peak_bytes():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with open("/proc/self/status") as status:  # noqa: PTH123  (ru_maxrss counts the parent too)
        return 1024 * next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
