"""Recall against load, for each rule and for complex, quaternion and octonion neurons."""

import matplotlib.pyplot as plt
import numpy as np

from learning import Algebra, CapacityError, HopfieldNetwork

NEURONS, CUES = 96, 40
COUNTS = np.array([2, 4, 6, 9, 12, 18, 24, 32, 48, 64, 90, 192, 960])
rng = np.random.default_rng(0)


def share_recalled(algebra, rule, count):
    """The share of cues, each with a fifth of its neurons replaced, that end on their pattern."""
    patterns = rng.choice(np.float32([-1, 1]), (count, NEURONS, algebra.dim))
    if rule == "projection" and count >= NEURONS:
        return 0
    try:
        network = HopfieldNetwork.learn(patterns, algebra, "split_sign", rule)
    except CapacityError:
        return 0
    originals = patterns[np.arange(CUES) % count]
    replaced = rng.random((CUES, NEURONS, 1)) < 0.2
    cues = np.where(replaced, rng.choice([-1, 1], originals.shape), originals)
    return np.all(network.recall(cues, 20).states == originals, axis=(1, 2)).mean()


figure, panels = plt.subplots(1, 3, figsize=(12, 4), sharey=True, layout="constrained")
for axes, name in zip(panels, ["complex", "quaternion", "octonion"], strict=True):
    for rule, style in ("exponential", "s-"), ("projection", "o-"), ("hebbian", ".-"):
        shares = np.array([share_recalled(Algebra.named(name), rule, count) for count in COUNTS])
        print(f"{name:10} {rule:11} recalls 90% up to {COUNTS[shares >= 0.9].max()} patterns")
        axes.semilogx(COUNTS / NEURONS, shares, style, label=rule)
    axes.set(title=f"{NEURONS} {name} neurons", xlabel="patterns a neuron")
panels[0].set_ylabel("share recalled exactly")
panels[0].legend()
figure.savefig("capacity.png")
