"""Rules: from (patterns, neurons, dim) patterns to a memory."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from learning import projection
from learning.algebras import Algebra
from learning.errors import LearningError
from learning.exponential import ExponentialMemory
from learning.factored import FactoredWeights, as_factor
from learning.memory import Memory


def _hebbian(algebra: Algebra, patterns: np.ndarray) -> FactoredWeights:
    """w_ij = sum_mu xi_i^mu tau(xi_j^mu) / N."""
    neurons = patterns.shape[1]
    factor = as_factor(patterns)
    factor /= neurons**0.5
    return FactoredWeights(algebra, neurons, factor, factor)


def _projection(algebra: Algebra, patterns: np.ndarray) -> FactoredWeights:
    if not algebra.associative:
        return _solved_projection(algebra, patterns)
    neurons = patterns.shape[1]
    form = projection.orthonormal if algebra.euclidean and algebra.valid else projection.inverted
    return FactoredWeights(algebra, neurons, *form(algebra, as_factor(patterns), neurons))


def _solved_projection(algebra: Algebra, patterns: np.ndarray) -> FactoredWeights:
    if not (algebra.euclidean and algebra.valid):
        raise LearningError(
            f"projection can be solved only where the form is the dot product, which that of "
            f"{algebra.name} numbers is not; use the exponential rule"
        )
    neurons = patterns.shape[1]
    factors = projection.solved(algebra, as_factor(patterns), neurons)
    return FactoredWeights(algebra, neurons, *factors)


def _exponential(algebra: Algebra, patterns: np.ndarray, beta: float | None = None) -> Memory:
    if beta is None:
        beta = 50.0 * patterns.shape[1]  # one wrong neuron sets a pattern far behind
    if not isinstance(beta, Real) or not 0 < float(beta) < np.inf:
        raise LearningError(f"beta must be a positive number, not {beta!r}")
    return ExponentialMemory(algebra, patterns, float(beta))


RULES: dict[str, Callable[..., Memory]] = {
    "exponential": _exponential,
    "projection": _projection,
    "solved_projection": _solved_projection,
    "hebbian": _hebbian,
}
