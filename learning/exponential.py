"""The exponential rule's memory (Valle and Lobo 2021): the patterns themselves, and no weights.

With s_mu the mean of B(xi_j^mu, x_j) over the neurons, the field is the patterns' average under
softmax(beta s), and the energy is -log sum_mu exp(beta s_mu). The s_mu are a cue's summary.
"""

import numpy as np

from learning.activations import Activation, activate, tie_margin
from learning.algebras import Algebra
from learning.runtime import kernel


class ExponentialMemory:
    def __init__(self, algebra: Algebra, patterns: np.ndarray, beta: float) -> None:
        self.algebra = algebra
        self.neurons = patterns.shape[1]
        self.dtype = patterns.dtype
        self.beta = beta
        self.ties = tie_margin(np.ones(self.neurons), self.dtype)
        self.patterns = patterns
        # B(xi, x) is the dot product of this with x.
        self._duals = patterns if algebra.euclidean else patterns @ algebra.gram.astype(self.dtype)

    def summarize(self, states: np.ndarray) -> np.ndarray:
        sums = states.reshape(len(states), -1) @ self._duals.reshape(len(self._duals), -1).T
        overlaps = sums.astype(np.float64) / self.neurons
        if self.dtype == np.float32:  # beta would turn its rounding into a tremor between rivals
            _refine(overlaps, states, self._duals, 50 / self.beta + 1e-4)
        return overlaps

    def fields(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        shares = self._shares(summary)
        shares /= shares.sum(axis=1, keepdims=True)
        rows = self.patterns.reshape(len(self.patterns), -1)
        return (shares.astype(self.dtype) @ rows).reshape(states.shape)

    def energy(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        return -self.beta * summary.max(axis=1) - np.log(self._shares(summary).sum(axis=1))

    def _shares(self, summary: np.ndarray) -> np.ndarray:
        exponents = self.beta * (summary - summary.max(axis=1, keepdims=True))
        # Smaller shares change nothing, and would slow the GEMM as denormal numbers.
        return np.exp(exponents, out=np.zeros_like(exponents), where=exponents > -50)

    def sweep(
        self,
        states: np.ndarray,
        summary: np.ndarray,
        energy: np.ndarray,
        thresholds: np.ndarray,
        activation: Activation,
        order: np.ndarray | None,
    ) -> None:
        choice = activation.kind, activation.constants, self.ties
        order = np.arange(self.neurons) if order is None else order
        _sweep(states, summary, order, self.patterns, self._duals, self.beta, choice)
        energy[:] = self.energy(states, summary)


@kernel
def _refine(overlaps: np.ndarray, states: np.ndarray, duals: np.ndarray, reach: float) -> None:
    """Sum again, in float64, the overlaps that are within reach of each cue's largest."""
    for cue in range(len(states)):
        state, least = states[cue].ravel(), overlaps[cue].max() - reach
        for mu in range(len(duals)):
            if overlaps[cue, mu] >= least:
                dual, total = duals[mu].ravel(), 0.0
                for i in range(len(state)):
                    total += np.float64(dual[i]) * state[i]
                overlaps[cue, mu] = total / states.shape[1]


@kernel
def _sweep(
    states: np.ndarray,
    overlaps: np.ndarray,
    order: np.ndarray,
    patterns: np.ndarray,
    duals: np.ndarray,
    beta: float,
    activation: tuple[int, np.ndarray, np.ndarray],
) -> None:
    kind, constants, ties = activation
    cues, neurons, dim = states.shape
    value = np.empty(dim, states.dtype)
    shares = np.empty(len(patterns))
    for cue in range(cues):
        for i in order:
            largest = overlaps[cue].max()
            for mu in range(len(patterns)):
                shares[mu] = np.exp(beta * (overlaps[cue, mu] - largest))
            total = shares.sum()
            for a in range(dim):
                field = 0.0
                for mu in range(len(patterns)):
                    field += shares[mu] * patterns[mu, i, a]
                value[a] = field / total
            if activate(kind, constants, value, ties[i]):
                for a in range(dim):
                    step = (np.float64(value[a]) - states[cue, i, a]) / neurons
                    states[cue, i, a] = value[a]
                    for mu in range(len(patterns)):
                        overlaps[cue, mu] += duals[mu, i, a] * step
