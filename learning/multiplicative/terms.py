"""The memory of a multiplicative network: sparse vectors, and never their p x p matrix.

With J_ij = sum_k f_k u_ki u_kj off the diagonal and T = sum_k g_k u_k, all that a state's fields
need are its overlaps m_k = u_k . s, which are a cue's summary.
"""

import numpy as np
from scipy import sparse

from learning.activations import Activation
from learning.algebras import Algebra
from learning.runtime import kernel

_INDEX_ORDER = np.empty(0, np.int64)


class MultiplicativeTerms:
    """States are exact in float32, and everything else is float64."""

    def __init__(self, vectors: sparse.csr_array, f: np.ndarray, g: np.ndarray) -> None:
        self.algebra = Algebra.named("real")
        self.neurons = vectors.shape[1]
        self.dtype = np.dtype(np.float32)
        self.vectors, self.f, self.g = vectors, f, g
        self._by_neuron = vectors.T.tocsr()
        sizes = abs(vectors)
        self.ties = 1e-10 * ((np.abs(f) * sizes.sum(axis=1) + np.abs(g)) @ sizes)
        self._diagonal = f @ vectors.power(2)
        self._trace = self._diagonal.sum()

    def among(self, neurons: np.ndarray) -> np.ndarray:
        """The dense weights between the chosen neurons."""
        chosen = self._by_neuron[neurons]
        weights = ((chosen * self.f) @ chosen.T).toarray()
        return (weights - np.diag(np.diag(weights)))[..., None]

    def summarize(self, states: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((self.vectors @ states[..., 0].T).T)

    def fields(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        with_diagonal = (self._by_neuron @ (self.f * summary + self.g).T).T
        return (with_diagonal - self._diagonal * states[..., 0])[..., None]

    def energy(self, states: np.ndarray | None, summary: np.ndarray) -> np.ndarray:
        """-(sum_ij J_ij s_i s_j + 2 sum_i T_i s_i): twice a Hopfield network's scale."""
        return self._trace - (summary * (self.f * summary + 2 * self.g)).sum(axis=1)

    def sweep(
        self,
        states: np.ndarray,
        summary: np.ndarray,
        energy: np.ndarray,
        thresholds: np.ndarray,
        activation: Activation,
        order: np.ndarray | None,
    ) -> None:
        """`thresholds` only nudge the fields here: they are no part of the energy."""
        rows = self._by_neuron
        order = _INDEX_ORDER if order is None else order
        weights = rows.indptr, rows.indices, rows.data, self.f, self.g, self.ties
        _sweep(states, summary, thresholds, order, weights)
        energy[:] = self.energy(states, summary)


@kernel
def _sweep(
    states: np.ndarray,
    overlaps: np.ndarray,
    nudges: np.ndarray,
    order: np.ndarray,
    weights: tuple[np.ndarray, ...],
) -> None:
    starts, terms, entries, f, g, ties = weights
    cues, neurons, _ = states.shape
    for cue in range(cues):
        for visit in range(len(order) or neurons):
            i = np.uint64(order[visit] if len(order) else visit)
            own = range(np.uint64(starts[i]), np.uint64(starts[i + np.uint64(1)]))
            state = states[cue, i, 0]
            field = np.float64(nudges[cue, i, 0]) if nudges.size else 0.0
            for n in own:
                k = np.uint64(terms[n])
                field += entries[n] * (f[k] * (overlaps[cue, k] - entries[n] * state) + g[k])
            if field * state < -ties[i]:
                states[cue, i, 0] = -state
                for n in own:
                    overlaps[cue, np.uint64(terms[n])] -= 2 * entries[n] * state
