"""The judge: a small perceptron that turns signs into calibrated chances.

Its weights, in judges.npz, are fitted by tools/learn_judges.py.
"""

from functools import cache
from pathlib import Path

import numpy as np

from learning.recall.arithmetic import F, dot
from learning.runtime import kernel

FILE = Path(__file__).with_name("judges.npz")


def chances(name: str, signs: np.ndarray) -> np.ndarray:
    """For each row of signs: that the source is the winner, another pattern, or none."""
    return _through(_judges()[name], np.arcsinh(signs, dtype=F))


@cache
def _judges() -> dict[str, tuple[np.ndarray, ...]]:
    with np.load(FILE) as arrays:
        names = {key.split(".")[0] for key in arrays}
        return {name: tuple(arrays[f"{name}.{n}"] for n in range(3)) for name in names}


@kernel
def _through(layers: tuple[np.ndarray, ...], signs: np.ndarray) -> np.ndarray:
    """A row of a layer is weights, then a bias. BLAS would round differently in each batch."""
    shares, sums = np.empty((len(signs), 3)), np.empty((len(layers), len(layers[0])), F)
    for cue in range(len(signs)):
        values = signs[cue]
        for depth, layer in enumerate(layers):
            for unit in range(len(layer)):
                total = dot(values, layer[unit]) + layer[unit, -1]
                sums[depth, unit] = total if depth == len(layers) - 1 else max(total, F(0))
            values = sums[depth, : len(layer)]
        for n in range(3):
            others = values[(n + 1) % 3] - values[n], values[(n + 2) % 3] - values[n]
            shares[cue, n] = 1 / (1 + np.exp(np.float64(others[0])) + np.exp(np.float64(others[1])))
    return shares
