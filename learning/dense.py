"""Weights given as a full matrix. A cue's summary is its fields, kept current as neurons move."""

import numpy as np

from learning.activations import Activation, activate, tie_margin
from learning.algebras import Algebra, Terms
from learning.memory import threshold_energy
from learning.runtime import inlined, kernel, shares, spread

#: Up to this many weights, one core has multiplied them before a second would have started.
_ALONE = 2**20


class DenseWeights:
    """Any (neurons, neurons, dim) weights, Hermitian or not; `weights[i, j]` multiplies x_j."""

    def __init__(self, algebra: Algebra, weights: np.ndarray) -> None:
        self.algebra = algebra
        self.neurons = len(weights)
        self.dtype = weights.dtype
        self.ties = tie_margin(np.linalg.norm(weights, axis=2).sum(axis=1), self.dtype)
        # _outgoing[j, :, i] is w_ij, so that all that one neuron's step touches lies together.
        self._outgoing = weights.transpose(1, 2, 0).copy()
        self._table = algebra.terms("table", self.dtype)

    @property
    def matrix(self) -> np.ndarray:
        return self._outgoing.transpose(2, 0, 1)

    def summarize(self, states: np.ndarray) -> np.ndarray:
        cues, neurons, dim = states.shape
        # products[cue, k, j, a] is component k of e_a x_j.
        products = np.tensordot(states, self.algebra.table.astype(self.dtype), (2, 1))
        products = products.transpose(0, 3, 1, 2).reshape(cues * dim, -1)
        rows = self._outgoing.reshape(-1, neurons)
        parts = shares(len(rows), len(rows)) if rows.size > _ALONE else [slice(None)]
        fields = np.sum(spread(lambda part: products[:, part] @ rows[part], parts), axis=0)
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
        order: np.ndarray | None,
    ) -> None:
        choice = activation.kind, activation.constants, self.ties
        order = np.arange(self.neurons) if order is None else order
        _sweep(states, summary, thresholds, order, self._outgoing, self._table, choice)
        energy[:] = self.energy(states, summary) + threshold_energy(self, states, thresholds)


@kernel
def _sweep(
    states: np.ndarray,
    fields: np.ndarray,
    thresholds: np.ndarray,
    order: np.ndarray,
    outgoing: np.ndarray,
    table: Terms,
    activation: tuple[int, np.ndarray, np.ndarray],
) -> None:
    kind, constants, ties = activation
    cues, _, dim = states.shape
    value = np.empty(dim, states.dtype)
    for j in order:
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
