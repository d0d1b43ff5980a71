"""Every value that the overlaps of a state with some vectors can take, and how it comes about.

Neurons whose entries are equal up to sign can stand in for each other, so only how many of them are
flipped matters. Taking one such group at a time gives a layered graph of partial sums.
"""

from typing import NamedTuple

import numpy as np

from learning.errors import LearningError

#: Partial sums that may be formed in all. Forming so many takes about half a second.
MAX_SUMS = 2**22


class Layer(NamedTuple):
    neurons: np.ndarray
    #: Their states when none is flipped.
    signs: np.ndarray
    #: `targets[node, flips]` is the node of the next layer.
    targets: np.ndarray


class Lattice:
    """For (vectors, neurons) entries with no column of zeros. `neurons` names the columns."""

    def __init__(self, entries: np.ndarray, neurons: np.ndarray) -> None:
        #: Overlaps nearer than this are the same.
        self.tolerance = 1e-11 * np.abs(entries).sum(axis=1)
        signs = np.sign(entries[(entries != 0).argmax(axis=0), np.arange(len(neurons))])
        directions, groups = _merged((entries * signs).T, self.tolerance / len(neurons))
        members, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
        # Each group adds at least as many sums as it has neurons, which refuses most at a glance.
        check_sums(len(entries) * int(np.dot(np.cumsum(counts) - counts + 1, counts + 1)))

        self.layers: list[Layer] = []
        #: The (nodes, vectors) overlaps of the last layer's nodes, rising.
        self.overlaps = np.zeros((1, len(entries)))
        formed = 0
        for direction, group in zip(directions, np.split(members, np.cumsum(counts)), strict=False):
            check_sums(formed := formed + self.overlaps.size * (len(group) + 1))
            sums = (
                self.overlaps[:, None]
                + np.arange(len(group), -len(group) - 1, -2)[:, None] * direction
            )
            self.overlaps, targets = _merged(sums.reshape(-1, len(entries)), self.tolerance)
            self.layers.append(Layer(neurons[group], signs[group], targets.reshape(len(sums), -1)))


def check_sums(count: int) -> None:
    if count > MAX_SUMS:
        raise LearningError(
            f"listing the classes takes over {MAX_SUMS:,} partial sums, as the entries of u have "
            "too many different sizes or the vectors overlap too much; round them to fewer sizes, "
            "or use recall, which needs no list"
        )


def _merged(rows: np.ndarray, tolerance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, rising, and which of them each row is."""
    labels = np.zeros(len(rows), np.int64)
    for n, (column, near) in enumerate(zip(rows.T, tolerance, strict=True)):
        order = np.argsort(column)
        ranks = np.empty(len(rows), np.int64)
        ranks[order] = np.concatenate([[0], np.cumsum(np.diff(column[order]) > near)])
        labels = np.unique(labels * len(rows) + ranks, return_inverse=True)[1] if n else ranks
    distinct = np.empty((labels.max() + 1, rows.shape[1]))
    distinct[labels] = rows
    return distinct, labels
