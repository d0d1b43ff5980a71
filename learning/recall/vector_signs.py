"""More signs, for vectors: whether the cue differs from the view in the ways that patterns differ.

Noise points anywhere, but a new embedding or reading departs from its neighbour along the few
directions in which the bank itself varies.
"""

import numpy as np

from learning.recall.arithmetic import F, dot
from learning.recall.ranking import Ranking
from learning.runtime import kernel


@kernel
def vector_signs(
    values: np.ndarray,
    views: np.ndarray,
    trust: np.ndarray,
    ranking: Ranking,
    directions: np.ndarray,
) -> np.ndarray:
    """How far beyond chance the cue's difference lies along them, and the rivals' differences."""
    count, size = values.shape
    signs, gap, chance = np.zeros((count, 4)), np.empty(size, F), len(directions) / size
    scatter = np.sqrt(2 * chance * (1 - chance) / size) + 1e-6
    for cue in range(count):
        view, others = views[cue, ranking.views[cue, 0]], min(ranking.counts[cue], 3)
        for place in range(others):
            other = views[cue, ranking.views[cue, place]] if place else values[cue]
            for i in range(size):
                gap[i] = trust[cue, i] * (other[i] - view[i])
            along, power = 0.0, dot(gap, gap)
            for direction in directions:
                along += float(dot(direction, gap)) ** 2
            signs[cue, place] = (along - chance * power) / (power + 1e-9) / scatter
        signs[cue, 3] = 3 * chance
    return signs
