"""The order of a cue's candidates, once the network has settled."""

from typing import NamedTuple

import numpy as np

from learning.recall.trust import Weighing
from learning.runtime import kernel


class Ranking(NamedTuple):
    #: (cues, places): each pattern's best view, its position, and the share of the cue's
    #: information that it explains. First is the one on which the network has settled.
    views: np.ndarray
    positions: np.ndarray
    similarities: np.ndarray
    #: For each cue: the places in use, and how many of them are level with the first.
    counts: np.ndarray
    ties: np.ndarray


@kernel
def ranked(positions: np.ndarray, weighing: Weighing, shares: np.ndarray) -> Ranking:
    shape, count = positions.shape, len(positions)
    views, patterns = np.empty(shape, np.intp), np.empty(shape, np.intp)
    counts, ties = np.empty(count, np.intp), np.empty(count, np.intp)
    similarities, taken = np.empty(shape), np.empty(shape[1], np.intp)
    for cue in range(count):
        scores, similarity = weighing.scores[cue], 1.0
        counts[cue] = ties[cue] = 0
        for v in range(shape[1]):
            taken[v] = positions[cue, v] < 0
        for place in range(shape[1]):
            merits, best = scores if place else shares[cue], -1
            for v in range(shape[1]):
                if not taken[v] and (best < 0 or merits[v] > merits[best]):
                    best = v
            if best < 0:
                break
            for v in range(shape[1]):
                taken[v] |= positions[cue, v] == positions[cue, best]
            similarity = max(min(similarity, scores[best] / weighing.perfect[cue]), 0)
            views[cue, place], patterns[cue, place] = best, positions[cue, best]
            similarities[cue, place] = similarity
            counts[cue] += 1
            ties[cue] += scores[best] >= scores[views[cue, 0]] - 1e-3
    return Ranking(views, patterns, similarities, counts, ties)
