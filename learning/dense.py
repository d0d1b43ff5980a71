"""Weights given as a full matrix. A cue's summary is its fields, kept current as neurons move."""

import numpy as np

from learning.activations import Activation, activate, tie_margin
from learning.algebras import Algebra, Terms
from learning.memory import threshold_energy
from learning.runtime import inlined, kernel


class DenseWeights:
    """Any (neurons, neurons, dim) weights, Hermitian or not; `weights[i, j]` multiplies x_j."""

    def __init__(self, algebra: Algebra, weights: np.ndarray) -> None:
        self.algebra = algebra
        self.neurons = len(weights)
        self.dtype = weights.dtype
        self.ties = tie_margin(np.linalg.norm(weights, axis=2).sum(axis=1), self.dtype)
        # _outgoing[j, :, i] is w_ij, so that all that one neuron's step touches lies together.
        self._outgoing = weights.transpose(1, 2, 0).copy()
        self._table = Terms.of(algebra.table, self.dtype)

    @property
    def matrix(self) -> np.ndarray:
        return self._outgoing.transpose(2, 0, 1)

    def summarize(self, states: np.ndarray) -> np.ndarray:
        cues, neurons, dim = states.shape
        products = np.einsum("cjb,abk->ckja", states, self.algebra.table.astype(self.dtype))
        fields = products.reshape(cues * dim, -1) @ self._outgoing.reshape(-1, neurons)
        return fields.reshape(cues, dim, neurons)

    def fields(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        return summary.transpose(0, 2, 1).copy()

    def energy(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        return -0.5 * self.algebra.total_form(states, summary.transpose(0, 2, 1))

    def sweep(
        self,
        states: np.ndarray,
        summary: np.ndarray,
        energy: np.ndarray,
        thresholds: np.ndarray,
        activation: Activation,
    ) -> None:
        choice = activation.kind, activation.constants, self.ties
        _sweep(states, summary, thresholds, self._outgoing, self._table, choice)
        energy[:] = self.energy(states, summary) + threshold_energy(self, states, thresholds)


@kernel
def _sweep(
    states: np.ndarray,
    fields: np.ndarray,
    thresholds: np.ndarray,
    outgoing: np.ndarray,
    table: Terms,
    activation: tuple[int, np.ndarray, np.ndarray],
) -> None:
    kind, constants, ties = activation
    cues, neurons, dim = states.shape
    value = np.empty(dim, states.dtype)
    for j in range(neurons):
        for cue in range(cues):
            for a in range(dim):
                value[a] = fields[cue, a, j] + (thresholds[cue, j, a] if thresholds.size else 0)
            if activate(kind, constants, value, ties[j]):
                for a in range(dim):
                    value[a], states[cue, j, a] = value[a] - states[cue, j, a], value[a]
                add_step(table, outgoing, j, value, fields, cue)


@inlined
def add_step(
    table: Terms, outgoing: np.ndarray, j: int, step: np.ndarray, fields: np.ndarray, cue: int
) -> None:
    """Add `outgoing[j, :, i]` times the step to `fields[cue, :, i]`, for every i."""
    for n in range(len(table.values)):
        a, b, k = table.indices[n, 0], table.indices[n, 1], table.indices[n, 2]
        factor = table.values[n] * step[b]
        if factor != 0:
            for i in range(fields.shape[2]):
                fields[cue, k, i] += factor * outgoing[j, a, i]
