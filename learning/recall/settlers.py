"""How a bank's patterns become a network under each rule, and how that network is run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from learning import projection
from learning.algebras import Algebra
from learning.dynamics import Run
from learning.encodings import Encoding
from learning.errors import look_up
from learning.factored import as_factor
from learning.network import HopfieldNetwork
from learning.recall.index import unit_values

#: Once on a pattern, a network of weights only creeps: a move this small means it has arrived.
_ARRIVED = 0.005
MAX_SWEEPS = 30
#: Hebbian and solved projection weights make saddles of the patterns. An *anchor* holds the state
#: on one: a threshold of the cue's field, which is the cue without most of its noise. Projection
#: needs only this much of it.
_ANCHOR = 0.3


class Settler(Protocol):
    network: HopfieldNetwork

    def settle(self, starts: np.ndarray) -> Run: ...

    def turned(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """Of the states that the network cannot tell apart, the one nearest to some values."""


def encoded(rows: np.ndarray, encoding: Encoding) -> np.ndarray:
    shape = len(rows), encoding.neurons(rows.shape[1]), Algebra.named(encoding.algebra).dim
    patterns = np.empty(shape, np.float32)
    for pattern, row in zip(patterns, rows, strict=True):  # one at a time, to spare memory
        pattern[:] = encoding.encode(unit_values(row))
    return patterns


class Hebbian:
    """Outer products of the patterns less their mean, which becomes the thresholds.

    Encodings use half of the sphere, so even unrelated patterns overlap, and plain outer products
    would hold only their mean.
    """

    def __init__(self, rows: np.ndarray, encoding: Encoding) -> None:
        patterns = encoded(rows, encoding)
        count, neurons, _ = patterns.shape
        mean = patterns.mean(axis=0)
        patterns -= mean
        # The weights give back a pattern's own part times this variance.
        variance = np.vdot(patterns, patterns) / (neurons * max(count - 1, 1))
        self._thresholds = mean * (variance or 1)
        self.network = HopfieldNetwork.learn(
            patterns, encoding.algebra, encoding.activation, "hebbian", keep_patterns=False
        )

    def settle(self, starts: np.ndarray) -> Run:
        anchors = self.network.fields(starts) + self._thresholds
        thresholds = self._thresholds + anchors
        return self.network.recall(starts, MAX_SWEEPS, tolerance=_ARRIVED, thresholds=thresholds)

    def turned(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        return state


class Projection:
    def __init__(self, rows: np.ndarray, encoding: Encoding) -> None:
        self._encoding = encoding
        self.network = HopfieldNetwork.learn(
            encoded(rows, encoding),
            encoding.algebra,
            encoding.activation,
            "projection",
            keep_patterns=False,
        )

    def settle(self, starts: np.ndarray) -> Run:
        network = self.network
        anchors = None if network.algebra.associative else _ANCHOR * network.fields(starts)
        return network.recall(starts, MAX_SWEEPS, tolerance=_ARRIVED, thresholds=anchors)

    def turned(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """Associative weights give the state times any unit number the same energy.

        Left open, that one factor shows as a colour cast.
        """
        algebra = self.network.algebra
        if algebra.associative:
            factor = np.tensordot(state.T @ self._encoding.encode(facing), algebra.inner)
            if size := np.linalg.norm(factor):
                turn = np.tensordot(algebra.table, factor / size, (1, 0))
                return state @ turn.astype(state.dtype)
        return state


class Multiplicative:
    """The energy is |(I - Q)(s - m)|^2, so every pattern is a global minimum, of energy 0.

    m is the mean pattern, and Q projects on the span of the patterns less m. That is the sum of a
    multiplicative term for each direction outside the span, but those are never formed: the
    couplings are Q without its diagonal, and the thresholds are (I - Q) m.
    """

    def __init__(self, rows: np.ndarray, encoding: Encoding) -> None:
        patterns = encoded(rows, encoding)
        neurons = patterns.shape[1]
        # Differences from one pattern span the same, and are exact.
        first = patterns[0, :, 0].copy()
        patterns[..., 0] -= first
        factor, _ = projection.orthonormal(Algebra.named("real"), as_factor(patterns), neurons)
        basis = factor[:neurons, 0]
        thresholds = first - basis @ (first @ basis)
        self._thresholds = thresholds[:, None]
        self._offset = neurons - np.sum(basis**2, dtype=float) + np.sum(thresholds**2, dtype=float)
        self.network = HopfieldNetwork.learn(
            basis.T[..., None] * neurons**0.5, "real", "split_sign", "hebbian", keep_patterns=False
        )

    def settle(self, starts: np.ndarray) -> Run:
        run = self.network.recall(starts, MAX_SWEEPS, thresholds=self._thresholds)
        return replace(run, energy=2 * run.energy + self._offset)

    def turned(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        return state


def _projection_capacity(algebra: Algebra, neurons: int) -> int:
    # The solved form has solutions up to about N/2 patterns, but recalls reliably only to N/8.
    reliable = neurons if algebra.associative else max(1, neurons // 8)
    # Learning decomposes a square matrix of patterns x dim rows: past 8,192, that takes minutes.
    return min(neurons - 1, reliable, 8192 // algebra.dim)


@dataclass(frozen=True)
class BankRule:
    #: Learns one network from all patterns. The exponential rule has nothing to learn, and gives
    #: far patterns no share of the field, so its network is made for each cue from the shortlist.
    settler: Callable[[np.ndarray, Encoding], Settler] | None
    #: The most patterns that a bank of so many neurons takes, or None for no limit.
    capacity: Callable[[Algebra, int], int | None] = lambda algebra, neurons: None

    @staticmethod
    def named(name: str) -> BankRule:
        return look_up("rule", name, BANK_RULES)


BANK_RULES = {
    "exponential": BankRule(None),
    "projection": BankRule(Projection, _projection_capacity),
    "hebbian": BankRule(Hebbian),
    "multiplicative": BankRule(Multiplicative, _projection_capacity),
}
