"""Cells: small projection networks, each of which holds one family of patches.

A cell keeps its patches' main patterns U, and as a ridge the variance T that these leave at each
frequency. With a cue y as threshold, under noise of variances N, its network settles on
C (C + N)^-1 y, where C = U'U + T. As T and N are diagonal, that takes only a solve of U's rank.
"""

from typing import NamedTuple

import numpy as np

from learning.denoising.cholesky import whiten
from learning.runtime import kernel

#: Cues multiplied together.
_BLOCK = 256
#: A cue whose squared distance from its cell is over this many times the usual one is of a kind
#: that the cell never saw, and is moved so much the less.
_FAMILIAR = 1.2


class Cells(NamedTuple):
    #: (cells, rank, frequencies), strongest first.
    patterns: np.ndarray
    #: (cells, frequencies).
    ridges: np.ndarray
    #: Each cell's share of its parent's patches.
    shares: np.ndarray

    @classmethod
    def holding(cls, covariances: np.ndarray, shares: np.ndarray, rank: int) -> Cells:
        values, vectors = np.linalg.eigh(covariances)
        rank = min(rank, values.shape[1] - 1)
        strengths = values[:, : -rank - 1 : -1] - values[:, :-rank].mean(axis=1, keepdims=True)
        patterns = vectors.mT[:, : -rank - 1 : -1] * np.sqrt(strengths.clip(0))[..., None]
        ridges = np.einsum("kii->ki", covariances) - np.sum(patterns**2, axis=1)
        return cls(patterns.astype("f4", "C"), ridges.clip(0).astype("f4"), shares.astype("f4"))

    def cut(self, rank: int) -> Cells:
        """With the weaker patterns left to the ridge."""
        rest = self.patterns[:, rank:]
        ridges = self.ridges + np.einsum("krf,krf->kf", rest, rest)
        return Cells(self.patterns[:, :rank].copy(), ridges, self.shares)

    def under(self, noise: np.ndarray) -> Tuned:
        # Variances far below the strongest pattern's would be lost to rounding in the solve.
        least = 1e-6 * np.sum(self.patterns[:, 0] ** 2, axis=1, keepdims=True)
        precisions = 1 / np.maximum(self.ridges + noise.astype(np.float32), least)
        probes, log_determinants = _probes(self.patterns, precisions)
        biases = 2 * np.log(self.shares) + np.log(precisions).sum(axis=1) - log_determinants
        return Tuned(probes, precisions, biases)


class Tuned(NamedTuple):
    """Cells under one noise: (C + N)^-1 = diag(precisions) - probes' probes."""

    probes: np.ndarray
    precisions: np.ndarray
    biases: np.ndarray

    def doubts(self, noise: np.ndarray) -> np.ndarray:
        """The squared error to expect of each cell's states."""
        inverse = self.precisions - np.einsum("krf,krf->kf", self.probes, self.probes)
        return (1 - noise * inverse).clip(1e-3) @ noise


@kernel
def _probes(patterns: np.ndarray, precisions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    probes, log_determinants = np.empty_like(patterns), np.empty(len(patterns), np.float32)
    for k in range(len(probes)):
        own = probes[k]
        for r in range(len(own)):
            for f in range(own.shape[1]):
                own[r, f] = patterns[k, r, f] * precisions[k, f]
        log_determinants[k] = whiten(np.dot(own, patterns[k].T), own)
    return probes, log_determinants


def members(labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The cues in order of their cells, and where each cell's begin."""
    order = np.argsort(labels.astype(np.uint16), kind="stable")
    return order, np.r_[0, np.cumsum(np.bincount(labels, minlength=count))]


def likeliest(cues: np.ndarray, parents: np.ndarray, count: int, cells: Tuned) -> np.ndarray:
    """For each cue, the child of its parent that explains it best. There are `count` parents."""
    return _likeliest(cues, *members(parents, count), *cells)


def settle(cues: np.ndarray, labels: np.ndarray, cells: Tuned, noise: np.ndarray) -> None:
    """Replace each cue by the state on which its cell settles.

    Cues may have more frequencies than the cells hold. Those are kept as far as they exceed noise.
    """
    _settle(cues, *members(labels, len(cells.probes)), cells.probes, cells.precisions, noise)


@kernel
def _taken(cues: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    block = np.empty((len(rows), size), np.float32)
    for n, row in enumerate(rows):
        for f in range(size):
            block[n, f] = cues[row, f]
    return block


@kernel
def _likeliest(
    cues: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    probes: np.ndarray,
    precisions: np.ndarray,
    biases: np.ndarray,
) -> np.ndarray:
    parents, (_, rank, size) = len(starts) - 1, probes.shape
    children = len(probes) // parents
    labels = np.empty(len(cues), np.int64)
    for parent in range(parents):
        first = parent * children
        own = probes[first : first + children].reshape(children * rank, size)
        for start in range(starts[parent], starts[parent + 1], _BLOCK):
            rows = order[start : min(start + _BLOCK, starts[parent + 1])]
            block = _taken(cues, rows, size)
            overlaps = np.dot(own, block.T)
            flat = block.ravel()
            for i in range(len(flat)):
                flat[i] *= flat[i]
            costs = np.dot(precisions[first : first + children], block.T)
            for child in range(children):
                cost = costs[child]
                for r in range(child * rank, (child + 1) * rank):
                    overlap = overlaps[r]
                    for n in range(len(rows)):
                        cost[n] -= overlap[n] * overlap[n]
            for n, row in enumerate(rows):
                best, least = 0, np.inf
                for child in range(children):
                    if costs[child, n] - biases[first + child] < least:
                        best, least = child, costs[child, n] - biases[first + child]
                labels[row] = first + best
    return labels


@kernel
def _settle(
    cues: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    probes: np.ndarray,
    precisions: np.ndarray,
    noise: np.ndarray,
) -> None:
    size = probes.shape[2]
    chance = np.float32(1.35) * noise[size:].sum()
    for k in range(len(probes)):
        own = probes[k]
        for start in range(starts[k], starts[k + 1], _BLOCK):
            rows = order[start : min(start + _BLOCK, starts[k + 1])]
            block = _taken(cues, rows, size)
            held = np.dot(np.dot(block, own.T), own)
            for n, row in enumerate(rows):
                distance = np.float32(1e-20)
                for f in range(size):
                    held[n, f] = precisions[k, f] * block[n, f] - held[n, f]
                    distance += held[n, f] * block[n, f]
                share = min(np.float32(1), np.float32(_FAMILIAR * size) / abs(distance))
                for f in range(size):
                    cues[row, f] -= share * noise[f] * held[n, f]
                rest, energy = cues[row, size:], np.float32(1e-20)
                for f in range(len(rest)):
                    energy += rest[f] * rest[f]
                kept = max(np.float32(0), np.float32(1) - chance / energy)
                for f in range(len(rest)):
                    rest[f] *= kept
