"""The hypercomplex Hopfield network: the door at which arguments are checked."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from learning.activations import Activation
from learning.algebras import Algebra
from learning.certificate import Certificate, certify
from learning.dense import DenseWeights
from learning.dynamics import Dynamics, Run
from learning.errors import LearningError, look_up
from learning.exponential import ExponentialMemory
from learning.factored import FactoredWeights
from learning.memory import Memory
from learning.rules import Rule


class HopfieldNetwork:
    """N neurons, each a number of the algebra, that move towards their fields.

    `weights` is (N, N, dim), and the field of neuron i is the sum of `weights[i, j] * x[j]`.
    `phases` is the number of states of the `csgn` activation. float32 weights are computed in
    float32, and all others in float64. To store patterns, use `learn`.
    """

    def __init__(
        self,
        weights: ArrayLike,
        algebra: str | Algebra,
        activation: str = "normalize",
        *,
        phases: int | None = None,
    ) -> None:
        self.algebra = Algebra.named(algebra)
        self.activation = Activation.named(activation, self.algebra, phases)
        matrix = _numbers("weights", weights)
        if matrix.ndim != 3 or matrix.shape != (len(matrix), len(matrix), self.algebra.dim):
            raise self._wrong_shape("weights", matrix, "(N, N, {dim})")
        self._memory: Memory = DenseWeights(self.algebra, matrix)

    @classmethod
    def learn(
        cls,
        patterns: ArrayLike,
        algebra: str | Algebra,
        activation: str = "normalize",
        rule: str = "exponential",
        *,
        phases: int | None = None,
        beta: float | None = None,
    ) -> "HopfieldNetwork":
        """A network that stores (P, N, dim) patterns, in memory and time a sweep of order P N.

        `exponential` holds far more patterns than neurons; its sharpness `beta` defaults to 50 N,
        at which it ends on the most similar pattern. `projection` holds fewer patterns than
        neurons, and costs P^2 N + P^3 to learn. `hebbian` holds a few uncorrelated ones.
        """
        network = cls.__new__(cls)
        network.algebra = Algebra.named(algebra)
        network.activation = Activation.named(activation, network.algebra, phases)
        learn = Rule.named(rule).learn
        if beta is not None and rule != "exponential":
            raise LearningError(f"the {rule} rule has no beta; leave it out")
        stored = _numbers("patterns", patterns)
        if stored.ndim != 3 or stored.shape[2] != network.algebra.dim:
            raise network._wrong_shape("patterns", stored, "(P, N, {dim})")
        network._memory = learn(network.algebra, stored, **({} if beta is None else {"beta": beta}))
        return network

    def __repr__(self) -> str:
        return f"<HopfieldNetwork of {self.neurons} {self.algebra.name} neurons>"

    @property
    def neurons(self) -> int:
        return self._memory.neurons

    @property
    def weights(self) -> np.ndarray:
        """A copy of the (N, N, dim) weights. Recall never forms this for learned ones."""
        if isinstance(self._memory, DenseWeights):
            return self._memory.matrix.copy()
        if isinstance(self._memory, FactoredWeights):
            return self._memory.among(np.arange(self.neurons))
        raise LearningError("the exponential rule has no weights; ask for fields(state) instead")

    def recall(
        self,
        cues: ArrayLike,
        max_sweeps: int = 100,
        *,
        mode: str | None = None,
        tolerance: float = 1e-5,
        thresholds: ArrayLike | None = None,
    ) -> Run:
        """Run from one (N, dim) cue, or from (C, N, dim) cues on all cores.

        `mode` is "asynchronous" (neurons 0 to N - 1 in turn) or "synchronous", the default of the
        exponential rule alone. Under `normalize`, a cue stops once no component moves by more than
        `tolerance` in a sweep. `thresholds`, shaped like a cue or like the cues, are added to the
        fields. A neuron of zeros in a cue has no vote.
        """
        exponential = isinstance(self._memory, ExponentialMemory)
        modes = {"asynchronous": False, "synchronous": True}
        synchronous = exponential if mode is None else look_up("mode", mode, modes)
        if not isinstance(max_sweeps, int | np.integer) or max_sweeps < 0:
            raise LearningError(f"max_sweeps must be a whole number from 0 up, not {max_sweeps!r}")
        if exponential and thresholds is not None:
            raise LearningError("the exponential rule takes no thresholds; leave them out")
        states, alone = self._states("cues", cues)
        learned = exponential or (isinstance(self._memory, FactoredWeights) and not synchronous)
        may_cycle = not (learned and self.activation.b_projection)
        run = Dynamics(
            self._memory, self.activation, synchronous, max_sweeps, tolerance, may_cycle
        ).run(states, self._thresholds(thresholds, states))
        return run[0] if alone else run

    def fields(self, state: ArrayLike) -> np.ndarray:
        """The field of each neuron, for one state or several."""
        states, alone = self._states("states", state)
        fields = self._memory.fields(states, self._memory.summarize(states))
        return fields[0] if alone else fields

    def energy(self, state: ArrayLike) -> np.ndarray:
        """-1/2 sum_i B(x_i, v_i), or -log Z under the exponential rule; of one state or several."""
        states, alone = self._states("states", state)
        energy = self._memory.energy(states, self._memory.summarize(states))
        return energy[0] if alone else energy

    def certificate(self) -> Certificate:
        """Whether asynchronous recall is guaranteed to settle, with a reason for each condition."""
        return certify(self._memory, self.activation)

    def _states(self, name: str, given: ArrayLike) -> tuple[np.ndarray, bool]:
        """The states as a batch, and whether one was given alone."""
        states = _numbers(name, given, self._memory.dtype)
        if states.ndim > 3 or states.shape[-2:] != (self.neurons, self.algebra.dim):
            shapes = f"({self.neurons}, {{dim}}) or (C, {self.neurons}, {{dim}})"
            raise self._wrong_shape(name, states, shapes)
        return states.reshape(-1, *states.shape[-2:]), states.ndim == 2

    def _thresholds(self, given: ArrayLike | None, states: np.ndarray) -> np.ndarray:
        if given is None:
            return np.empty((len(states), 0, self.algebra.dim), states.dtype)
        thresholds, alone = self._states("thresholds", given)
        if not alone and len(thresholds) != len(states):
            raise LearningError(
                f"there are thresholds for {len(thresholds)} cues, but {len(states)} cues; "
                "give one set for all, or one for each"
            )
        return thresholds.repeat(len(states), axis=0) if alone else thresholds

    def _wrong_shape(self, name: str, array: np.ndarray, shapes: str) -> LearningError:
        return LearningError(
            f"the {name} have shape {array.shape}; for {self.algebra.name} neurons give "
            + shapes.format(dim=self.algebra.dim)
        )


def _numbers(name: str, given: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A contiguous array of finite floats."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise LearningError(f"the {name} are ragged; give rows of one length") from None
    if array.dtype.kind not in "biuf":
        raise LearningError(
            f"the {name} are of type {array.dtype}; give real components along the last axis"
        )
    if not array.size:
        raise LearningError(f"the {name} are empty (shape {array.shape}); give at least one")
    if dtype is None:
        dtype = np.float32 if array.dtype == np.float32 else np.float64
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, dtype)
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        raise LearningError(
            f"the {name} hold NaN, infinity or a number too large for {array.dtype}; "
            "give finite numbers"
        )
    return array
