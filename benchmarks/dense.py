"""Dense float32 weights, against one numpy matrix-vector product with their real equivalent."""

import numpy as np

from benchmarks.measuring import ms, side_by_side, table
from learning import Algebra, HopfieldNetwork, make_hermitian

#: Neurons times components: the side of the real equivalent.
SIDES = 4096, 1024


def system(dim):
    """A Cayley-Dickson algebra, or else that of the cyclic group, whose form is Euclidean too."""
    if dim.bit_count() == 1:
        return Algebra.cayley_dickson(dim.bit_length() - 1)
    basis, indices = np.eye(dim), np.arange(dim)
    return Algebra(basis[np.add.outer(indices, indices) % dim], basis[-indices])


def measure(side, dim):
    algebra, neurons, rng = system(dim), side // dim, np.random.default_rng(0)
    weights = make_hermitian(rng.standard_normal((neurons, neurons, dim), np.float32), algebra)
    matrix = algebra.real_equivalent(weights)
    cue = rng.choice(np.float32([-1, 1]), (neurons, dim))
    signs, sphere = (HopfieldNetwork(weights, algebra, f) for f in ("split_sign", "normalize"))

    def products():  # several, so that the matrix is as warm in the cache as it can be
        for _ in range(10):
            matrix @ cue.ravel()

    product, *runs = side_by_side(
        products,
        lambda: signs.recall(cue, 10),
        lambda: sphere.recall(cue, 10),
        lambda: signs.recall(cue, 1),
        rounds=5,
        pause=0.15,
    )
    sweeps = signs.recall(cue, 10).sweeps, sphere.recall(cue, 10).sweeps, 1
    ratios = (
        f"{run / count / (product / 10):.2f}" for run, count in zip(runs, sweeps, strict=True)
    )
    return dim, f"{neurons:,}", ms(product / 10), *ratios


def main():
    headings = ["dim", "N", "product", "split_sign", "normalize", "a call of one sweep"]
    table(headings, (measure(side, dim) for side in SIDES for dim in range(1, 17)))
