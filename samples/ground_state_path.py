"""The ground state steps through the classes of u as x grows (Litinskii and Malsagov 2013)."""

import matplotlib.pyplot as plt
import numpy as np

from learning import MultiplicativeNetwork

u, q = np.ones(12), 9
classes = MultiplicativeNetwork(u).classes()
xs = np.linspace(0.45, 1.15, 281)
networks = [MultiplicativeNetwork.on_path(u, x, q) for x in xs]
energies = np.array([network.classes().energies for network in networks])
ground = [network.classes().ground[0] for network in networks]
for x, k in list(zip(xs, ground, strict=True))[::20]:
    print(f"x = {x:.2f}: class {k}, {classes.sizes[k]} states")

figure, (above, below) = plt.subplots(2, figsize=(8, 7), sharex=True, layout="constrained")
for k in range(classes.last_class(q) + 1):
    above.plot(xs, energies[:, k], label=f"class {k}: {classes.sizes[k]} states")
above.plot(xs, energies.min(axis=1), "k:", label="ground state")
above.set(
    ylabel="energy", ylim=(-60, 25), title=f"12 neurons on the path f = 1 - 2x, g = {q}(1 - x)"
)
above.legend(ncols=2, fontsize=8)
below.step(xs, ground, "k", where="mid")
for x in classes.critical_points(q):
    below.axvline(x, color="silver", zorder=0)
below.set(xlabel="x (grey: critical points)", ylabel="bits away from u", xlim=xs[[0, -1]])
figure.savefig("ground_state_path.png")
