"""Whether a network is guaranteed to settle: Theorem 1 of de Castro and Valle (2020)."""

from dataclasses import dataclass

import numpy as np

from learning.activations import Activation
from learning.algebras import Algebra
from learning.dense import DenseWeights
from learning.factored import FactoredWeights
from learning.memory import Memory

#: Learned weights are never formed whole, so their symmetry is checked among this many neurons.
_SAMPLE = 64


@dataclass(frozen=True)
class Condition:
    name: str
    holds: bool
    reason: str


@dataclass(frozen=True)
class Certificate:
    """If `stable`, every asynchronous change of state lowers the energy, so recall settles.

    The theorem does not say that it settles on a stored pattern.
    """

    conditions: tuple[Condition, ...]

    @property
    def stable(self) -> bool:
        return all(condition.holds for condition in self.conditions)

    def __str__(self) -> str:
        lines = [f"  {'yes' if c.holds else 'NO '}  {c.name}: {c.reason}" for c in self.conditions]
        return "\n".join(["Guaranteed to settle" if self.stable else "May not settle", *lines])


def certify(memory: Memory, activation: Activation) -> Certificate:
    algebra = memory.algebra
    projection = _b_projection(algebra, activation)
    if isinstance(memory, DenseWeights):
        neurons, weights = np.arange(memory.neurons), memory.matrix
    elif isinstance(memory, FactoredWeights):
        neurons = np.linspace(0, memory.neurons - 1, min(memory.neurons, _SAMPLE)).astype(int)
        weights = memory.among(neurons)
    else:
        # Its energy is concave in the state, so it needs nothing of the weights or the product.
        return Certificate((projection,))
    rounding = (1e-4 if weights.dtype == np.float32 else 1e-9) * np.abs(weights).max()
    return Certificate(
        (
            _real_part_associative(algebra),
            projection,
            _hermitian(algebra, weights, neurons, memory.neurons, rounding),
            _diagonal(algebra, np.diagonal(weights).T, rounding),
        )
    )


def _real_part_associative(algebra: Algebra) -> Condition:
    holds = algebra.real_part_associative
    reason = f"Re((pq)r) {'equals' if holds else 'can differ from'} Re(p(qr))"
    return Condition("real_part_associative", holds, f"{reason} for {algebra.name} numbers")


def _b_projection(algebra: Algebra, activation: Activation) -> Condition:
    verb = "picks" if activation.b_projection else "does not always pick"
    reason = f"{activation.name} {verb} the one {algebra.name} state that best fits the field"
    return Condition("b_projection", activation.b_projection, reason)


def _hermitian(
    algebra: Algebra, weights: np.ndarray, neurons: np.ndarray, total: int, rounding: float
) -> Condition:
    gaps = np.abs(weights - algebra.tau(weights.transpose(1, 0, 2))).max(axis=2)
    i, j = np.unravel_index(gaps.argmax(), gaps.shape)
    if gaps[i, j] > rounding:
        reason = (
            f"w[{neurons[i]}, {neurons[j]}] is {_number(weights[i, j])}, but "
            f"tau(w[{neurons[j]}, {neurons[i]}]) is {_number(algebra.tau(weights[j, i]))}"
        )
        return Condition("hermitian", False, reason)
    scope = "for every pair" if len(neurons) == total else f"checked among {len(neurons)} neurons"
    return Condition("hermitian", True, f"w[i, j] equals tau(w[j, i]), {scope}")


def _diagonal(algebra: Algebra, diagonal: np.ndarray, rounding: float) -> Condition:
    if np.abs(diagonal).max() <= rounding:
        return Condition("diagonal", True, "every w[i, i] is 0")
    allowed = np.zeros_like(diagonal)
    demand = f"0, as the form of {algebra.name} numbers can be negative"
    if algebra.positive_semi_definite:
        allowed[:, 0], demand = np.maximum(diagonal[:, 0], 0), "real and not negative"
    gaps = np.abs(diagonal - allowed).max(axis=1)
    i = gaps.argmax()
    if gaps[i] > rounding:
        reason = f"w[{i}, {i}] is {_number(diagonal[i])}, but must be {demand}"
        return Condition("diagonal", False, reason)
    return Condition("diagonal", True, f"every w[i, i] is {demand}")


def _number(components: np.ndarray) -> str:
    return f"({', '.join(f'{component + 0:.4g}' for component in components)})"
