"""Example 6 of de Castro and Valle (2020): 100 octonion neurons, and their 800 real ones."""

import matplotlib.pyplot as plt
import numpy as np

from learning import HopfieldNetwork, make_hermitian

rng = np.random.default_rng(0)
figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
ends = []
for trial in range(30):
    # The mean of two normal numbers has half their variance.
    weights = make_hermitian(rng.normal(0, 2**0.5, (100, 100, 8)), "octonion")
    octonions = HopfieldNetwork(weights, "octonion", "split_sign")
    start = rng.choice([-1.0, 1.0], (100, 8))
    run, real_run = (
        octonions.recall(start),
        octonions.real_equivalent().recall(start.reshape(-1, 1)),
    )
    ends.append((run.energy[-1], real_run.energy[-1], run.sweeps))
    for energy, neurons, name, colour in (
        (run.energy, 100, "octonion", "C0"),
        (real_run.energy, 800, "real", "C1"),
    ):
        visits = neurons * np.arange(len(energy))
        axes.plot(
            visits, energy, colour, alpha=0.4, label=None if trial else f"{neurons} {name} neurons"
        )

energy, real_energy, sweeps = np.mean(ends, axis=0)
print(f"mean final energy {energy:,.0f} (real: {real_energy:,.0f}) after {sweeps:.0f} sweeps")
axes.set(
    xlabel="neurons visited", ylabel="energy", title="The same descent in an eighth of the visits"
)
axes.legend()
figure.savefig("octonion_energy.png")
