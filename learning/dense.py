"""Weights given as a full matrix. A cue's summary is its fields, kept current as neurons move."""

from functools import reduce

import numpy as np

from learning.activations import Activation, activate, tie_margin
from learning.algebras import Algebra, Terms
from learning.memory import threshold_energy
from learning.runtime import inlined, kernel, shares, spread

#: Up to this many weights, one core has multiplied them before a second would have started.
_ALONE = 2**20
#: Rows that are added in one pass over the fields. Memory delivers four streams faster than one.
_TOGETHER = 4
#: For up to this many components of cues, BLAS would spend most of its time copying the weights.
_FEW = 6


class DenseWeights:
    """Any (neurons, neurons, dim) weights, Hermitian or not; `weights[i, j]` multiplies x_j."""

    def __init__(self, algebra: Algebra, weights: np.ndarray) -> None:
        self.algebra = algebra
        self.neurons = len(weights)
        self.dtype = weights.dtype
        self.ties = tie_margin(np.linalg.norm(weights, axis=2).sum(axis=1), self.dtype)
        # _rows[j dim + a, i] is component a of w_ij, so all that a step touches lies together.
        count = self.neurons * algebra.dim
        self._rows = np.zeros((count + -count % _TOGETHER, self.neurons), self.dtype)
        self.matrix = self._rows[:count].reshape(self.neurons, algebra.dim, -1).transpose(2, 0, 1)
        self.matrix[:] = weights
        self._table = algebra.terms("table", self.dtype)
        self._products = np.hstack(list(algebra.table)).astype(self.dtype)

    def summarize(self, states: np.ndarray) -> np.ndarray:
        cues, neurons, dim = states.shape
        rows = self._rows
        # multiples[cue, j dim + a] is the number e_a x_j.
        multiples = np.zeros((cues, len(rows), dim), self.dtype)
        multiples[:, : neurons * dim] = (states @ self._products).reshape(cues, -1, dim)

        def summed(fours: slice) -> np.ndarray:
            part = slice(fours.start * _TOGETHER, fours.stop * _TOGETHER)
            if cues * dim <= _FEW:
                return _sum_rows(rows[part], np.ascontiguousarray(multiples[:, part]))
            flat = multiples[:, part].mT.reshape(cues * dim, -1)
            return (flat @ rows[part]).reshape(cues, dim, neurons)

        fours = len(rows) // _TOGETHER
        parts = shares(fours, fours) if rows.size > _ALONE else [slice(0, fours)]
        return reduce(np.add, spread(summed, parts))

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
        _sweep(states, summary, thresholds, order, self._rows, self._table, choice)
        energy[:] = self.energy(states, summary) + threshold_energy(self, states, thresholds)


@kernel
def _sweep(
    states: np.ndarray,
    fields: np.ndarray,
    thresholds: np.ndarray,
    order: np.ndarray,
    rows: np.ndarray,
    table: Terms,
    activation: tuple[int, np.ndarray, np.ndarray],
) -> None:
    """A neuron's step adds multiples of its rows to the fields. Rows wait until there are four."""
    kind, constants, ties = activation
    cues, _, dim = states.shape
    value = np.empty(dim, states.dtype)
    counts = np.zeros(cues, np.int64)
    waiting = np.zeros((cues, dim + _TOGETHER), np.int64)
    multiples = np.zeros((cues, dim + _TOGETHER, dim), states.dtype)
    for j in order:
        for cue in range(cues):
            count = counts[cue]
            for k in range(dim):
                value[k] = fields[cue, k, j] + (thresholds[cue, j, k] if thresholds.size else 0)
                for n in range(count):
                    value[k] += multiples[cue, n, k] * rows[waiting[cue, n], j]
            if not activate(kind, constants, value, ties[j]):
                continue
            changed = False
            for a in range(dim):
                value[a], states[cue, j, a] = value[a] - states[cue, j, a], value[a]
                changed |= value[a] != 0
            if not changed:
                continue
            for a in range(dim):
                waiting[cue, count + a] = j * dim + a
                for k in range(dim):
                    multiples[cue, count + a, k] = 0
            for n in range(len(table.values)):
                a, b, k = table.indices[n, 0], table.indices[n, 1], table.indices[n, 2]
                multiples[cue, count + a, k] += table.values[n] * value[b]
            count += dim
            while count >= _TOGETHER:
                count -= _TOGETHER
                _add_four(fields, cue, rows, waiting, multiples, count)
            counts[cue] = count
    for cue in range(cues):
        multiples[cue, counts[cue] :] = 0
        _add_four(fields, cue, rows, waiting, multiples, 0)


@kernel
def _sum_rows(rows: np.ndarray, multiples: np.ndarray) -> np.ndarray:
    """`multiples.mT @ rows`, for a count of rows that four divides."""
    cues, count, dim = multiples.shape
    fields = np.zeros((cues, dim, rows.shape[1]), rows.dtype)
    chosen = np.arange(cues * count).reshape(cues, count) % count
    for first in range(0, count, _TOGETHER):
        for cue in range(cues):
            _add_four(fields, cue, rows, chosen, multiples, first)
    return fields


@inlined
def _add_four(
    fields: np.ndarray,
    cue: int,
    rows: np.ndarray,
    chosen: np.ndarray,
    multiples: np.ndarray,
    first: int,
) -> None:
    p, q = chosen[cue, first], chosen[cue, first + 1]
    r, s = chosen[cue, first + 2], chosen[cue, first + 3]
    for k in range(fields.shape[1]):
        a, b = multiples[cue, first, k], multiples[cue, first + 1, k]
        c, d = multiples[cue, first + 2, k], multiples[cue, first + 3, k]
        for i in range(fields.shape[2]):
            fields[cue, k, i] += a * rows[p, i] + b * rows[q, i] + c * rows[r, i] + d * rows[s, i]
