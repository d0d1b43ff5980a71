"""Rules: from (patterns, neurons, dim) patterns to a memory."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learning import projection
from learning.algebras import Algebra
from learning.errors import LearningError, look_up
from learning.exponential import ExponentialMemory
from learning.factored import FactoredWeights, as_factor
from learning.memory import Memory


@dataclass(frozen=True)
class Rule:
    learn: Callable[..., Memory]
    #: The most patterns that a bank of so many neurons should take, or None for no limit.
    capacity: Callable[[Algebra, int], int | None] = lambda algebra, neurons: None

    @staticmethod
    def named(name: str) -> "Rule":
        return look_up("rule", name, RULES)


def _hebbian(algebra: Algebra, patterns: np.ndarray) -> Memory:
    """w_ij = sum_mu xi_i^mu tau(xi_j^mu) / N."""
    neurons = patterns.shape[1]
    factor = as_factor(patterns)
    factor /= neurons**0.5
    return FactoredWeights(algebra, neurons, factor, factor)


def _projection(algebra: Algebra, patterns: np.ndarray) -> Memory:
    neurons = patterns.shape[1]
    form = projection.inverted if algebra.associative else projection.solved
    return FactoredWeights(algebra, neurons, *form(algebra, as_factor(patterns), neurons))


def _projection_capacity(algebra: Algebra, neurons: int) -> int:
    # The solved form has solutions up to about N/2 patterns, but recalls reliably only to N/8.
    reliable = neurons if algebra.associative else max(1, neurons // 8)
    # Learning decomposes a square matrix of patterns x dim rows: past 8,192, that takes minutes.
    return min(neurons - 1, reliable, 8192 // algebra.dim)


def _exponential(algebra: Algebra, patterns: np.ndarray, beta: float | None = None) -> Memory:
    if beta is None:
        beta = 50.0 * patterns.shape[1]  # one wrong neuron sets a pattern far behind
    if not 0 < beta < np.inf:
        raise LearningError(f"beta must be a positive number, not {beta}")
    return ExponentialMemory(algebra, patterns.copy(), float(beta))


RULES = {
    "exponential": Rule(_exponential),
    "projection": Rule(_projection, _projection_capacity),
    "hebbian": Rule(_hebbian),
}
