"""Learning 500 patterns of 4,096 neurons, against numpy's pseudo-inverse of the real equivalent."""

import numpy as np

from benchmarks.measuring import ms, side_by_side, table, unit_neurons
from learning import Algebra, HopfieldNetwork


def measure(name, dtype):
    algebra = Algebra.named(name)
    patterns = unit_neurons(np.random.default_rng(0), 500, 4096, algebra.dim).astype(dtype)
    matrix = algebra.real_equivalent(patterns.transpose(1, 0, 2))
    ours, numpys = side_by_side(
        lambda: HopfieldNetwork.learn(patterns, algebra, rule="projection"),
        lambda: np.linalg.pinv(matrix),
        rounds=1,
    )
    return name, dtype, ms(ours), ms(numpys), f"{ours / numpys:.2f}"


def main():
    names = "real", "complex", "complex_symmetric", "quaternion"
    rows = (measure(name, dtype) for name in names for dtype in ("float64", "float32"))
    table(["algebra", "type", "projection", "pinv", "ratio"], rows)
