"""Examples 4 and 5 of de Castro and Valle (2020): two neurons joined by the weight 1 + 3i."""

import matplotlib.pyplot as plt
import numpy as np

from learning import HopfieldNetwork

WEIGHTS = [[(0, 0), (1, 3)], [(1, 3), (0, 0)]]
START = 3  # the state (-1 - i, 1 + i)


def draw(axes, title, network):
    graph = network.transition_graph()
    fixed, reached = graph.fixed_points, graph.reachable(START)
    guarantee = network.certificate().guarantee
    print(f"{title:35} fixed points {fixed!s:15} reaches {len(reached):2}  {guarantee}")
    angles = 2 * np.pi * np.arange(len(graph)) / len(graph)
    places = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    for code, successors in enumerate(graph.successors):
        colour = "tab:red" if code in reached else "silver"
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 9, "shrinkB": 9}
        for successor in set(successors) - {code}:
            axes.annotate(
                "", places[successor], places[code], arrowprops=arrow, zorder=code in reached
            )
        face = "gold" if code in fixed else "white"
        circle = {"boxstyle": "circle", "facecolor": face, "edgecolor": colour}
        axes.text(*places[code], code, ha="center", va="center", size=8, bbox=circle)
    axes.set(title=title, xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect=1)
    axes.axis("off")


figure, grid = plt.subplots(3, 3, figsize=(11, 11), layout="constrained")
for row, system in zip(grid, ["complex_symmetric", "hyperbolic", "dual"], strict=True):
    split = HopfieldNetwork(WEIGHTS, system, "split_sign")
    conjugate = HopfieldNetwork(WEIGHTS, system, "conjugate_split_sign")
    draw(row[0], f"{system}, split sign", split)
    draw(row[1], f"{system}, conjugate sign", conjugate)
    draw(row[2], f"{system}, real equivalent", split.real_equivalent())
figure.suptitle("Single updates. Gold: fixed points. Red: reachable from state 3.")
figure.savefig("two_neurons.png")
