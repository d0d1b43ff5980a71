"""Bipolar Hebbian recall with a tenth of the bits flipped, against PyPI's hopfieldnetwork."""

import hopfieldnetwork
import numpy as np

from benchmarks.measuring import ms, side_by_side, table
from learning import HopfieldNetwork


def measure(neurons, count, dtype):
    rng = np.random.default_rng(0)
    patterns = rng.choice(np.int8([-1, 1]), (count, neurons))
    cues = np.where(rng.random(patterns.shape) < 0.1, -patterns, patterns)
    ours = HopfieldNetwork.learn(patterns[..., None].astype(dtype), "real", "split_sign", "hebbian")
    peer = hopfieldnetwork.HopfieldNetwork(neurons)
    for pattern in patterns:
        peer.train_pattern(pattern)

    def by_peer(cue):
        peer.set_initial_neurons_state(cue.copy())
        peer.update_neurons(0, "async", run_max=True)
        return peer.S

    calls = (
        lambda: [by_peer(cue) for cue in cues],
        lambda: [ours.recall(cue[:, None]).states[:, 0] for cue in cues],
        lambda: ours.recall(cues[..., None]).states[..., 0],
    )
    exact = [np.all(call() == patterns, axis=1).sum() for call in calls[:2]]
    theirs, *mine = (seconds / count for seconds in side_by_side(*calls, rounds=9))
    ratios = (f"{ms(seconds)}, {theirs / seconds:.0f}x" for seconds in mine)
    return f"{neurons:,}", count, dtype, f"{exact[1]}, {exact[0]}", ms(theirs), *ratios


def main():
    sizes = (
        (1024, 50, "float64"),
        (1024, 50, "float32"),
        (256, 12, "float64"),
        (4096, 200, "float64"),
    )
    headings = ["N", "P", "type", "exact: ours, peer", "peer", "a cue alone", "a cue in a batch"]
    table(headings, (measure(*size) for size in sizes))
