"""Learned weights, kept as a sum over patterns, and the blocked sweep over them.

With w_ij = sum_mu a_i^mu tau(b_j^mu) off the diagonal, the field is

    v_i[k] = sum_(r, mu) a_i^mu[r] R[k, r, mu] - (w_ii x_i)[k]
    R[k, r, mu] = sum_(s, t) triple[r, s, t, k] sum_j b_j^mu[s] x_j[t]

which is exact in non-associative algebras too. The overlaps R are a cue's summary. A sweep costs
about 2 N P dim^2 multiplications a cue, where dense weights cost N^2 dim^2.
"""

import numpy as np

from learning.activations import Activation, activate, tie_margin
from learning.algebras import Algebra, Terms
from learning.memory import threshold_energy
from learning.runtime import inlined, kernel, slices, spread

#: Neurons to a block: enough for a GEMM to be efficient, few enough for cheap corrections.
BLOCK = 32
#: From this many cues in which a neuron moves, its effects are worth finding once for all.
_SHARED = 2


def as_factor(patterns: np.ndarray) -> np.ndarray:
    """(terms, neurons, dim) numbers as (neurons, dim, terms), padded with zeros to whole blocks."""
    terms, neurons, dim = patterns.shape
    factor = np.zeros((-(-neurons // BLOCK) * BLOCK, dim, terms), patterns.dtype)
    for part in slices(neurons, 16 * BLOCK):  # in pieces that stay in the cache
        factor[part] = patterns[:, part].transpose(1, 2, 0)
    return factor


class FactoredWeights:
    """Hermitian weights with a zero diagonal, given by two factors laid out by `as_factor`."""

    def __init__(self, algebra: Algebra, neurons: int, left: np.ndarray, right: np.ndarray) -> None:
        self.algebra = algebra
        self.neurons = neurons
        self.dtype = left.dtype
        self.left, self.right = left, right
        self._table = algebra.terms("table", self.dtype)
        self._triple = algebra.terms("triple", self.dtype)
        self._gram = algebra.terms("gram", self.dtype)

        dim, blocks = algebra.dim, len(left) // BLOCK
        # _local[j, :, i] is the weight from neuron j to the i-th neuron of its own block.
        self._local = np.empty((blocks * BLOCK, dim, BLOCK), self.dtype)
        spread(self._fill_local, slices(blocks, max(1, 1024 // dim**2)))
        self._diagonal = np.einsum("biai->bai", self._local.reshape(-1, BLOCK, dim, BLOCK)).copy()
        self.ties = tie_margin(_field_scale(left, right)[:neurons], self.dtype)

    def _fill_local(self, blocks: slice) -> None:
        shape = (-1, BLOCK, *self.left.shape[1:])
        left, right = self.left.reshape(shape)[blocks], self.right.reshape(shape)[blocks]
        local = self._local.reshape(-1, BLOCK, self.algebra.dim, BLOCK)
        local[blocks] = self._products(left, right).transpose(0, 2, 3, 1)

    def _products(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The weights within each of several groups of neurons, diagonal included."""
        groups, size, dim, terms = left.shape
        sums = left.reshape(groups, -1, terms) @ right.reshape(groups, -1, terms).mT
        outer = self.algebra.outer.astype(self.dtype)
        return np.tensordot(sums.reshape(groups, size, dim, size, dim), outer, ((2, 4), (0, 1)))

    @property
    def dropped_diagonal(self) -> np.ndarray:
        """The (neurons, dim) weights w_ii that the factors give, and that fields leave out."""
        return self._diagonal.transpose(0, 2, 1).reshape(-1, self.algebra.dim)[: self.neurons]

    def among(self, neurons: np.ndarray) -> np.ndarray:
        """The dense weights between the chosen neurons."""
        weights = self._products(self.left[None, neurons], self.right[None, neurons])[0]
        weights[np.diag_indices(len(neurons))] = 0
        return weights

    def summarize(self, states: np.ndarray) -> np.ndarray:
        cues, neurons, dim = states.shape
        components = np.ascontiguousarray(states.transpose(0, 2, 1)).reshape(cues * dim, neurons)
        sums = components @ self.right[:neurons].reshape(neurons, -1)
        overlaps = np.zeros((cues, dim, *self.right.shape[1:]), self.dtype)
        _add_overlaps(overlaps, sums.reshape(overlaps.shape), self._triple)
        return overlaps

    def fields(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        fields = np.empty_like(states)
        _fields(states, summary, self._blocks(self.left), self._diagonal, self._table, fields)
        return fields

    def energy(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        return -0.5 * self.algebra.total_form(states, self.fields(states, summary))

    def sweep(
        self,
        states: np.ndarray,
        summary: np.ndarray,
        energy: np.ndarray,
        thresholds: np.ndarray,
        activation: Activation,
        order: np.ndarray | None,
    ) -> None:
        if order is not None:  # blocks are consecutive neurons, so renumber them
            rows = np.concatenate([order, np.arange(self.neurons, len(self.left))])
            renumbered = FactoredWeights(
                self.algebra, self.neurons, self.left[rows], self.right[rows]
            )
            visited = states.take(order, axis=1)
            pulls = thresholds.take(order, axis=1) if thresholds.size else thresholds
            renumbered.sweep(visited, summary, energy, pulls, activation, None)
            states[:, order] = visited
            return
        _sweep(
            states,
            summary,
            energy,
            thresholds,
            (self._blocks(self.left), self._blocks(self.right), self._local, self._diagonal),
            (self._table, self._triple, self._gram),
            (activation.kind, activation.constants, self.ties),
        )
        if not self.algebra.valid:  # the fall of each step is known only where the axioms hold
            energy[:] = self.energy(states, summary) + threshold_energy(self, states, thresholds)

    @staticmethod
    def _blocks(factor: np.ndarray) -> np.ndarray:
        return factor.reshape(len(factor) // BLOCK, BLOCK, -1)


def _field_scale(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The size of the terms in each field, added in quadrature as their rounding errors are."""
    reach = np.sqrt(np.einsum("isp,isp->ip", right, right)).sum(axis=0)
    return np.sqrt(np.einsum("irp,irp->ip", left, left) @ reach**2)


@kernel
def _sweep(
    states: np.ndarray,
    overlaps: np.ndarray,
    energy: np.ndarray,
    thresholds: np.ndarray,
    weights: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    algebra: tuple[Terms, Terms, Terms],
    activation: tuple[int, np.ndarray, np.ndarray],
) -> None:
    """For each block: a GEMM for its fields, its neurons in turn, and a GEMM for the overlaps."""
    left, right, local, diagonal = weights
    table, triple, gram = algebra
    kind, constants, ties = activation
    cues, neurons, dim = states.shape
    fields = np.empty((cues, dim, BLOCK), states.dtype)
    steps = np.empty_like(fields)
    sums = np.empty_like(overlaps)
    value = np.empty(dim, states.dtype)
    effects = np.empty((dim, dim * BLOCK), states.dtype)
    flat_fields = fields.reshape(cues, dim * BLOCK)
    for block in range(len(left)):
        _block_fields(states, overlaps, left, diagonal, table, block, fields)
        steps.fill(0)
        moved = False
        start = block * BLOCK
        for j in range(min(BLOCK, neurons - start)):
            movers = 0
            for cue in range(cues):
                for a in range(dim):
                    if thresholds.size:
                        fields[cue, a, j] += thresholds[cue, start + j, a]
                    value[a] = fields[cue, a, j]
                if not activate(kind, constants, value, ties[start + j]):
                    continue
                changed = False
                for a in range(dim):
                    step = value[a] - states[cue, start + j, a]
                    states[cue, start + j, a] = value[a]
                    value[a] = steps[cue, a, j] = step
                    changed |= step != 0
                if not changed:
                    continue
                energy[cue] -= _fall(gram, steps, fields, cue, j)
                moved, movers = True, movers + 1
                if movers < _SHARED or dim % 2:
                    _add_step(table, local, start + j, value, fields, cue)
                    continue
                if movers == _SHARED:
                    _find_effects(table, local, start + j, effects)
                _add_effects(effects, value, flat_fields, cue)
        if moved:
            np.dot(steps.reshape(cues * dim, BLOCK), right[block], sums.reshape(cues * dim, -1))
            _add_overlaps(overlaps, sums, triple)


@inlined
def _add_step(
    table: Terms, local: np.ndarray, j: int, step: np.ndarray, fields: np.ndarray, cue: int
) -> None:
    """Add `local[j, :, i]` times the step to `fields[cue, :, i]`, for every i."""
    for n in range(len(table.values)):
        a, b, k = table.indices[n, 0], table.indices[n, 1], table.indices[n, 2]
        factor = table.values[n] * step[b]
        if factor != 0:
            for i in range(fields.shape[2]):
                fields[cue, k, i] += factor * local[j, a, i]


@inlined
def _find_effects(table: Terms, local: np.ndarray, j: int, effects: np.ndarray) -> None:
    """What a unit step in each component of neuron j adds to the fields of its block.

    This turns each cue's dim^2 short loops into dim / 2 long ones.
    """
    width = np.uint64(local.shape[2])
    for b in range(len(effects)):
        for i in range(effects.shape[1]):
            effects[b, i] = 0
    for n in range(len(table.values)):
        a, b, k = table.indices[n, 0], table.indices[n, 1], table.indices[n, 2]
        sign = table.values[n]
        for i in range(width):
            effects[b, k * width + i] += sign * local[j, a, i]


@inlined
def _add_effects(effects: np.ndarray, step: np.ndarray, fields: np.ndarray, cue: int) -> None:
    for b in range(0, len(effects), 2):
        first, second = step[b], step[b + 1]
        for i in range(fields.shape[1]):
            fields[cue, i] += first * effects[b, i] + second * effects[b + 1, i]


@inlined
def _fall(gram: Terms, steps: np.ndarray, fields: np.ndarray, cue: int, j: int) -> float:
    """B(step, field): how far a neuron's step lowers the energy."""
    total = 0.0
    for n in range(len(gram.values)):
        a, b = gram.indices[n, 0], gram.indices[n, 1]
        total += gram.values[n] * steps[cue, a, j] * fields[cue, b, j]
    return total


@kernel
def _block_fields(
    states: np.ndarray,
    overlaps: np.ndarray,
    left: np.ndarray,
    diagonal: np.ndarray,
    table: Terms,
    block: int,
    fields: np.ndarray,
) -> None:
    cues, neurons, dim = states.shape
    np.dot(overlaps.reshape(cues * dim, -1), left[block].T, fields.reshape(cues * dim, BLOCK))
    start = block * BLOCK
    own = np.zeros((dim, BLOCK), states.dtype)
    for cue in range(cues):
        for i in range(min(BLOCK, neurons - start)):
            for a in range(dim):
                own[a, i] = states[cue, start + i, a]
        for n in range(len(table.values)):
            a, b, k = table.indices[n, 0], table.indices[n, 1], table.indices[n, 2]
            for i in range(fields.shape[2]):  # BLOCK, but a loop of known length is not vectorised
                fields[cue, k, i] -= table.values[n] * diagonal[block, a, i] * own[b, i]


@kernel
def _fields(
    states: np.ndarray,
    overlaps: np.ndarray,
    left: np.ndarray,
    diagonal: np.ndarray,
    table: Terms,
    out: np.ndarray,
) -> None:
    cues, neurons, dim = states.shape
    fields = np.empty((cues, dim, BLOCK), states.dtype)
    for block in range(len(left)):
        _block_fields(states, overlaps, left, diagonal, table, block, fields)
        start = block * BLOCK
        for cue in range(cues):
            for i in range(min(BLOCK, neurons - start)):
                for a in range(dim):
                    out[cue, start + i, a] = fields[cue, a, i]


@kernel
def _add_overlaps(overlaps: np.ndarray, sums: np.ndarray, triple: Terms) -> None:
    """Add the overlaps that follow from `sums[cue, t, s, mu] = sum_j b_j^mu[s] x_j[t]`."""
    for cue in range(len(overlaps)):
        for n in range(len(triple.values)):
            r, s = triple.indices[n, 0], triple.indices[n, 1]
            t, k = triple.indices[n, 2], triple.indices[n, 3]
            sign = triple.values[n]
            for mu in range(overlaps.shape[3]):
                overlaps[cue, k, r, mu] += sign * sums[cue, t, s, mu]
