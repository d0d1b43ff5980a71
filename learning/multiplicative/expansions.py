"""Quasi-Hebbian expansions: any symmetric matrix, off its diagonal, as multiplicative terms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.arguments import numbers, whole
from learning.errors import LearningError
from learning.network import HopfieldNetwork

#: The exact expansion in configurations has 2^(p - 1) terms.
_MAX_EXACT = 20
_STARTS = 8


class Expansion(NamedTuple):
    """J_ij = sum_k weights[k] u[k, i] u[k, j] for i != j: `MultiplicativeNetwork(*expansion)`."""

    vectors: np.ndarray
    weights: np.ndarray


def orthogonal_expansion(matrix: ArrayLike) -> Expansion:
    """At most p - 1 orthogonal vectors of weight 1, longest first."""
    values, vectors = np.linalg.eigh(_couplings(matrix))
    # Shifting the eigenvalues changes only the diagonal, and makes their roots real.
    shifted = (values - values[0])[::-1]
    kept = shifted > 1e-12 * shifted[0]
    terms = (vectors[:, ::-1] * np.sqrt(shifted)).T[kept]
    return Expansion(terms * np.copysign(1, terms[:, :1]), np.ones(len(terms)))


def configuration_expansion(matrix: ArrayLike, terms: int | None = None) -> Expansion:
    """Vectors of -1 and 1: all 2^(p - 1) for an exact sum, or so many `terms`, found greedily."""
    couplings = _couplings(matrix)
    p = len(couplings)
    if terms is not None:
        return _greedy(couplings, whole("terms", terms, least=1))
    if p > _MAX_EXACT:
        raise LearningError(
            f"the exact expansion of {p} neurons has 2^{p - 1} terms, and is made for up to "
            f"{_MAX_EXACT}; give terms= for an approximation, or use orthogonal_expansion"
        )
    states = 2.0 * (np.arange(2 ** (p - 1), 2**p)[:, None] >> np.arange(p)[::-1] & 1) - 1
    return Expansion(states, np.einsum("si,si->s", states @ couplings, states) / 2**p)


def _greedy(remainder: np.ndarray, terms: int) -> Expansion:
    """Each term takes as much from the remainder R as a descent finds: a large |s R s|."""
    p, rng = len(remainder), np.random.default_rng(0)
    vectors, weights = np.empty((terms, p)), np.empty(terms)
    for n in range(terms):
        starts = rng.choice([-1.0, 1.0], (_STARTS, p, 1))
        both = (
            HopfieldNetwork(side * remainder[..., None], "real", "split_sign") for side in (1, -1)
        )
        ends = np.concatenate([network.recall(starts).states[..., 0] for network in both])
        fits = np.einsum("si,si->s", ends @ remainder, ends)
        best = np.abs(fits).argmax()
        vectors[n], weights[n] = ends[best] * ends[best, 0], fits[best] / (p * (p - 1))
        remainder -= weights[n] * (np.outer(vectors[n], vectors[n]) - np.eye(p))
    return Expansion(vectors, weights)


def _couplings(matrix: ArrayLike) -> np.ndarray:
    couplings = numbers("matrix's entries", matrix, np.float64)
    if couplings.shape != (len(couplings),) * 2 or len(couplings) < 2:
        raise LearningError(f"the matrix has shape {couplings.shape}; give (p, p), from 2 x 2 up")
    gaps = np.abs(couplings - couplings.T)
    if gaps.max() > 1e-6 * np.abs(couplings).max():
        i, j = np.unravel_index(gaps.argmax(), gaps.shape)
        raise LearningError(f"entries [{i}, {j}] and [{j}, {i}] differ; give a symmetric matrix")
    return (couplings + couplings.T) / 2 * (1 - np.eye(len(couplings)))
