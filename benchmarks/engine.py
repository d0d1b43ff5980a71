"""Five sweeps, against dense float32 weights with one BLAS row product a neuron."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import ms, side_by_side, table, unit_neurons
from learning import Algebra, HopfieldNetwork

SWEEPS = 5
SIZES = [
    ("quaternion", 4000, 50),
    ("quaternion", 4000, 200),
    ("quaternion", 1000, 50),
    ("quaternion", 250, 10),
    ("complex", 4000, 50),
    ("octonion", 2000, 50),
]


def dense_weights(algebra, patterns):
    """The real equivalent of Hebbian weights, a neuron's rows together: (N, dim, N dim)."""
    count, neurons, dim = patterns.shape
    outer, table = algebra.outer.astype(np.float32), algebra.table.astype(np.float32)
    rows = np.empty((neurons, dim, neurons, dim), np.float32)
    columns = patterns.transpose(1, 0, 2).reshape(neurons, count * dim)
    for i in range(neurons):
        weights = columns @ np.tensordot(patterns[:, i], outer, 1).reshape(-1, dim) / neurons
        weights[i] = 0
        rows[i] = np.tensordot(weights, table, 1).transpose(2, 0, 1)
    return rows.reshape(neurons, dim, neurons * dim)


def dense_recall(rows, cues, threads):
    states = np.ascontiguousarray(cues.transpose(1, 2, 0))
    flat = states.reshape(-1, len(cues))
    with threadpool_limits(threads):
        for _ in range(SWEEPS):
            for i, row in enumerate(rows):
                field = row @ flat
                states[i] = field / np.sqrt((field * field).sum(axis=0))
    return states.transpose(2, 0, 1)


def compare(network, rows, cues):
    def ours():
        return network.recall(cues, SWEEPS, tolerance=0)

    run = ours()
    assert set(run.sweeps) == {SWEEPS}
    assert np.abs(run.states - dense_recall(rows, cues, 1)).mean() < 1e-4
    engine, *dense = side_by_side(
        ours, lambda: dense_recall(rows, cues, None), lambda: dense_recall(rows, cues, 1), rounds=3
    )
    return ms(engine), ms(min(dense)), f"{min(dense) / engine:.1f}x"


def measurements():
    rng = np.random.default_rng(0)
    for name, neurons, count in SIZES:
        algebra = Algebra.named(name)
        patterns = unit_neurons(rng, count, neurons, algebra.dim)
        network = HopfieldNetwork.learn(patterns, algebra, rule="hebbian")
        rows = dense_weights(algebra, patterns)
        for batch in 1, 100:
            cues = patterns[np.arange(batch) % count].copy()
            cues[:, ::5] = unit_neurons(rng, *cues[:, ::5].shape)
            yield name, f"{neurons:,}", count, batch, *compare(network, rows, cues)
        del rows


def main():
    table(["algebra", "N", "P", "cues", "engine", "dense", "ratio"], measurements())
