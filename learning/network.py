"""The hypercomplex Hopfield network: the door at which arguments are checked."""

from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from learning.activations import SIGNS, Activation
from learning.algebras import Algebra
from learning.arguments import numbers, visiting_order, whole
from learning.certificate import Certificate, certify
from learning.dense import DenseWeights
from learning.dynamics import Dynamics, Run
from learning.errors import LearningError, look_up
from learning.exponential import ExponentialMemory
from learning.factored import FactoredWeights
from learning.memory import Memory
from learning.rules import RULES
from learning.runtime import slices
from learning.transitions import TransitionGraph

#: Rows of the largest real matrix that is formed on request: 4 GiB of float32.
_MAX_ROWS = 2**15


class HopfieldNetwork:
    """N neurons, each a number of the algebra, that move towards their fields.

    `weights` is (N, N, dim), and the field of neuron i is the sum of `weights[i, j] * x[j]`.
    `activation` is a name, or the (states, dim) numbers that a neuron may take; `phases` is for
    `csgn` and `tsgn`. float32 weights are computed in float32, and all others in float64.
    To store patterns, use `learn`.
    """

    _patterns: np.ndarray | None = None

    def __init__(
        self,
        weights: ArrayLike,
        algebra: str | Algebra,
        activation: str | ArrayLike = "normalize",
        *,
        phases: int | None = None,
    ) -> None:
        self.algebra = Algebra.named(algebra)
        self.activation = Activation.named(activation, self.algebra, phases)
        self._memory: Memory = DenseWeights(self.algebra, _square(weights, self.algebra))

    @classmethod
    def learn(
        cls,
        patterns: ArrayLike,
        algebra: str | Algebra,
        activation: str | ArrayLike = "normalize",
        rule: str = "exponential",
        *,
        phases: int | None = None,
        beta: float | None = None,
        keep_patterns: bool = True,
    ) -> HopfieldNetwork:
        """A network that stores (P, N, dim) patterns, in memory and time a sweep of order P N.

        `exponential` holds far more patterns than neurons; its sharpness `beta` defaults to 50 N,
        at which it ends on the most similar pattern. `projection` holds fewer patterns than
        neurons, and costs P^2 N + P^3 to learn; without associativity it is `solved_projection`.
        `hebbian` holds a few uncorrelated ones. With `keep_patterns=False` the patterns are not
        copied, so they must not change, and the certificate does not check them.
        """
        network = cls.__new__(cls)
        network.algebra = Algebra.named(algebra)
        network.activation = Activation.named(activation, network.algebra, phases)
        learn = look_up("rule", rule, RULES)
        if beta is not None and rule != "exponential":
            raise LearningError(f"the {rule} rule has no beta; leave it out")
        stored = numbers("patterns", patterns)
        if stored.ndim != 3 or stored.shape[2] != network.algebra.dim:
            raise _wrong_shape("patterns", stored, network.algebra, "(P, N, {dim})")
        if keep_patterns:
            stored = network._patterns = stored.copy()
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
            self._check_small()
            return self._memory.among(np.arange(self.neurons))
        raise LearningError("the exponential rule has no weights; ask for fields(state) instead")

    def recall(
        self,
        cues: ArrayLike,
        max_sweeps: int = 100,
        *,
        mode: str | None = None,
        order: str | ArrayLike = "index",
        seed: int = 0,
        tolerance: float = 1e-5,
        thresholds: ArrayLike | None = None,
        trajectory: bool = False,
    ) -> Run:
        """Run from one (N, dim) cue, or from (C, N, dim) cues on all cores.

        `mode` is "asynchronous" or "synchronous", the default of the exponential rule in index
        order. `order` is "index", a permutation of the neurons, or "random": for each sweep the
        next permutation from `numpy.random.default_rng(seed)`. Under `normalize`, a cue stops once
        no component moves by more than `tolerance` in a sweep. `thresholds`, shaped like a cue or
        like the cues, are added to the fields. A neuron of zeros in a cue has no vote.
        """
        exponential = isinstance(self._memory, ExponentialMemory)
        visits = visiting_order(order, seed, self.neurons)
        modes = {"asynchronous": False, "synchronous": True}
        synchronous = look_up("mode", mode, modes) if mode else exponential and visits is None
        if exponential and thresholds is not None:
            raise LearningError("the exponential rule takes no thresholds; leave them out")
        if not (isinstance(tolerance, Real) and tolerance >= 0):
            raise LearningError(f"tolerance must be a number from 0 up, not {tolerance!r}")
        states, alone = self._states("cues", cues)
        learned = exponential or (isinstance(self._memory, FactoredWeights) and not synchronous)
        descends = learned and self.activation.b_projection and self.algebra.valid
        run = Dynamics(
            self._memory,
            self.activation,
            synchronous,
            visits,
            whole("max_sweeps", max_sweeps),
            tolerance,
            # In random order a state may come back, and still lead on to a fixed point.
            may_cycle=not (descends or isinstance(visits, int)),
            keeps_trajectory=trajectory,
        ).run(states, None if thresholds is None else self._thresholds(thresholds, states))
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
        """Whether recall is guaranteed to settle and why, and which stored patterns are fixed."""
        certificate = certify(self._memory, self.activation)
        if self._patterns is None:
            return certificate
        return replace(certificate, fixed=tuple(self.is_fixed(self._patterns).tolist()))

    def is_fixed(self, state: ArrayLike) -> np.ndarray:
        """Whether no neuron would move, beyond rounding; for one state or several."""
        states, alone = self._states("states", state)
        rounding = 1e-3 if states.dtype == np.float32 else 1e-7
        if self.activation.finite:  # neighbouring phases may be nearer than that
            rounding = 1e-6
        fixed = np.empty(len(states), bool)
        for part in slices(len(states), 64):
            moves = np.abs(self._updated(states[part]) - states[part]).max(axis=(1, 2))
            fixed[part] = moves <= rounding * np.abs(states[part]).max(axis=(1, 2))
        return fixed[0] if alone else fixed

    def transition_graph(self) -> TransitionGraph:
        """Every state and every single update, for a network of up to 2^20 states."""
        return TransitionGraph(self.neurons, self.activation, self._updated)

    def fixed_points(self) -> np.ndarray:
        """All (F, N, dim) fixed points of a network of up to 2^20 states."""
        graph = self.transition_graph()
        return graph.state(graph.fixed_points)

    def real_equivalent(self) -> HopfieldNetwork:
        """The bipolar network of N dim neurons with the same fields; `state.reshape(-1, 1)` maps.

        Where a sign activation negates a component, so do these weights. Under any sign activation
        the two networks then have the same fixed points, apart from ties.
        """
        memory, dim = self._memory, self.algebra.dim
        signs = self.activation.constants[0] if self.activation.kind == SIGNS else np.ones(dim)
        if not isinstance(memory, ExponentialMemory):
            self._check_small()
            matrix = self.algebra.real_equivalent(self.weights)
            matrix *= np.tile(signs, self.neurons)[:, None]
            return HopfieldNetwork(matrix[..., None], "real", "split_sign")
        if not self.algebra.euclidean or signs.min() < 0:
            raise LearningError(
                "the exponential rule has a real equivalent only where the form is the dot product "
                "and no sign is negated; use the hebbian or projection rule"
            )
        patterns = memory.patterns.reshape(len(memory.patterns), -1, 1)
        return HopfieldNetwork.learn(patterns, "real", "split_sign", beta=memory.beta * dim)

    def _updated(self, states: np.ndarray) -> np.ndarray:
        """What each neuron would become if it alone were updated."""
        return self.activation(self.fields(states), states, self._memory.ties)

    def _check_small(self) -> None:
        if self.neurons * self.algebra.dim > _MAX_ROWS:
            raise LearningError(
                f"a matrix for {self.neurons:,} {self.algebra.name} neurons would have over "
                f"{_MAX_ROWS:,} real rows; ask for fields(state) instead"
            )

    def _states(self, name: str, given: ArrayLike) -> tuple[np.ndarray, bool]:
        """The states as a batch, and whether one was given alone."""
        states = numbers(name, given, self._memory.dtype)
        if states.ndim > 3 or states.shape[-2:] != (self.neurons, self.algebra.dim):
            shapes = f"({self.neurons}, {{dim}}) or (C, {self.neurons}, {{dim}})"
            raise _wrong_shape(name, states, self.algebra, shapes)
        return states.reshape(-1, *states.shape[-2:]), states.ndim == 2

    def _thresholds(self, given: ArrayLike, states: np.ndarray) -> np.ndarray:
        thresholds, alone = self._states("thresholds", given)
        if not alone and len(thresholds) != len(states):
            raise LearningError(
                f"there are thresholds for {len(thresholds)} cues, but {len(states)} cues; "
                "give one set for all, or one for each"
            )
        return thresholds.repeat(len(states), axis=0) if alone else thresholds


def make_hermitian(weights: ArrayLike, algebra: str | Algebra) -> np.ndarray:
    """The mean of w[i, j] and tau(w[j, i]), with the zero diagonal that suits every system."""
    algebra = Algebra.named(algebra)
    halves = _square(weights, algebra) / 2
    halves += algebra.tau(halves.transpose(1, 0, 2))
    halves[np.diag_indices(len(halves))] = 0
    return halves


def _square(weights: ArrayLike, algebra: Algebra) -> np.ndarray:
    matrix = numbers("weights", weights)
    if matrix.shape != (len(matrix), len(matrix), algebra.dim):
        raise _wrong_shape("weights", matrix, algebra, "(N, N, {dim})")
    return matrix


def _wrong_shape(name: str, array: np.ndarray, algebra: Algebra, shapes: str) -> LearningError:
    return LearningError(
        f"the {name} have shape {array.shape}; for {algebra.name} neurons give "
        + shapes.format(dim=algebra.dim)
    )
