"""The multiplicative network with thresholds: the door at which arguments are checked."""

from dataclasses import replace
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from learning.activations import Activation
from learning.arguments import bipolar, numbers, visiting_order, whole
from learning.certificate import Certificate, certify
from learning.dynamics import Dynamics, Run
from learning.errors import LearningError, look_up
from learning.multiplicative.classes import Classes, check_path, ground_states
from learning.multiplicative.state_sets import StateSet
from learning.multiplicative.terms import MultiplicativeTerms
from learning.transitions import TransitionGraph

SIGN = Activation.named("split_sign", "real")


class MultiplicativeNetwork:
    """p neurons of -1 or 1, with J_ij = f u_i u_j off the diagonal and thresholds T = g u.

    `u` is (p,), or (m, p) for a sum of m such terms, and may be a scipy sparse array. It is used as
    given, not scaled. `f` and `g` are one number, or one for each vector. With `v`, shaped like
    `u`, the thresholds are separated: T = g v. With f < 0 the ground state is the set of states
    whose overlap with u is nearest to -g / f. A sweep costs the number of non-zero entries.
    """

    def __init__(
        self, u: ArrayLike, f: ArrayLike = -1.0, g: ArrayLike = 0.0, *, v: ArrayLike | None = None
    ) -> None:
        vectors = _vectors("u", u)
        if empty := np.flatnonzero(np.diff(vectors.indptr) == 0).tolist():
            name = "u" if vectors.shape[0] == 1 else f"u[{empty[0]}]"
            raise LearningError(f"{name} is all zeros, so it holds nothing; give a non-zero entry")
        fs, gs = _for_each("f", f, vectors.shape[0]), _for_each("g", g, vectors.shape[0])
        self.f, self.g = (x.item() if len(x) == 1 else tuple(x.tolist()) for x in (fs, gs))
        if v is not None:
            separated = _vectors("v", v)
            if separated.shape != vectors.shape:
                raise LearningError(
                    f"v has shape {separated.shape}; give that of u, {vectors.shape}"
                )
            # The thresholds are one more term, which couples nothing.
            thresholds, gs = gs @ separated, np.zeros_like(gs)
            if thresholds.any():
                vectors = sparse.vstack([vectors, sparse.csr_array(thresholds[None])], "csr")
                fs, gs = np.append(fs, 0), np.append(gs, 1)
        self.terms = MultiplicativeTerms(vectors, fs, gs)
        self.neurons = self.terms.neurons

    @classmethod
    def on_path(
        cls, u: ArrayLike, x: float, q: float = 1, *, v: ArrayLike | None = None
    ) -> MultiplicativeNetwork:
        """f = 1 - 2x and g = q (1 - x): as x rises from 0, the ground state steps away from u."""
        check_path(q)
        if not isinstance(x, Real) or not 0 <= float(x) < np.inf:
            raise LearningError(f"x must be a number from 0 up, not {x!r}")
        return cls(u, 1 - 2 * x, q * (1 - x), v=v)

    @classmethod
    def for_class(cls, u: ArrayLike, k: int) -> MultiplicativeNetwork:
        """The network whose ground state is class k of u."""
        classes = cls(u).classes()
        return cls(u, -1, classes.overlaps[classes.checked(k)])

    def __repr__(self) -> str:
        return f"<MultiplicativeNetwork of {self.neurons} neurons>"

    def recall(
        self,
        cues: ArrayLike,
        max_sweeps: int = 100,
        *,
        mode: str = "asynchronous",
        order: str | ArrayLike = "index",
        seed: int = 0,
        trajectory: bool = False,
    ) -> Run:
        """Descend from a (p,) cue or (C, p) cues, with the options of `HopfieldNetwork.recall`."""
        signs = bipolar("cues", cues, self.neurons)
        synchronous = look_up("mode", mode, {"asynchronous": False, "synchronous": True})
        run = Dynamics(
            self.terms,
            SIGN,
            synchronous,
            visiting_order(order, seed, self.neurons),
            whole("max_sweeps", max_sweeps),
            may_cycle=synchronous,
            keeps_trajectory=trajectory,
        ).run(signs.reshape(-1, self.neurons, 1))
        path = None if run.trajectory is None else run.trajectory[..., 0]
        run = replace(run, states=run.states[..., 0], trajectory=path)
        return run[0] if signs.ndim == 1 else run

    def energy(self, state: ArrayLike) -> np.ndarray:
        """-(sum_ij J_ij s_i s_j + 2 sum_i T_i s_i), of one state or several."""
        signs = bipolar("states", state, self.neurons)
        energy = self.terms.energy(None, self.terms.summarize(signs.reshape(-1, self.neurons, 1)))
        return energy[0] if signs.ndim == 1 else energy

    def fields(self, state: ArrayLike) -> np.ndarray:
        signs = bipolar("states", state, self.neurons)
        states = signs.reshape(-1, self.neurons, 1)
        return self.terms.fields(states, self.terms.summarize(states)).reshape(signs.shape)

    def is_fixed(self, state: ArrayLike) -> np.ndarray:
        signs = bipolar("states", state, self.neurons)
        return np.all(self.fields(signs) * signs >= -self.terms.ties, axis=-1)

    def transition_graph(self) -> TransitionGraph:
        """Every state and every single update, for up to 20 neurons."""

        def updated(states: np.ndarray) -> np.ndarray:
            return SIGN(self.fields(states[..., 0])[..., None], states, self.terms.ties)

        return TransitionGraph(self.neurons, SIGN, updated)

    def fixed_points(self) -> np.ndarray:
        """All (F, p) fixed points, for up to 20 neurons. The ground states are among them."""
        graph = self.transition_graph()
        return graph.state(graph.fixed_points)[..., 0]

    def ground_states(self) -> StateSet:
        """The global minima of the energy: the network's memory."""
        return self._ground_states

    def classes(self) -> Classes:
        """The equidistant classes, for a network of one vector."""
        if len(self.terms.f) > 1:
            raise LearningError(
                "classes belong to one vector, with its own thresholds; ask for ground_states(), "
                "or for the classes of MultiplicativeNetwork(u) for a single u"
            )
        return self._classes

    def certificate(self) -> Certificate:
        return certify(self.terms, SIGN)

    @cached_property
    def _ground_states(self) -> StateSet:
        return ground_states(self.terms)

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self.terms)


def _vectors(name: str, given: ArrayLike) -> sparse.csr_array:
    entries = given if sparse.issparse(given) else numbers(f"entries of {name}", given, np.float64)
    if np.ndim(entries) > 2:
        raise LearningError(f"{name} has shape {np.shape(entries)}; give (p,) or (vectors, p)")
    vectors = sparse.csr_array(
        np.reshape(entries, (-1, np.shape(entries)[-1])), dtype=float, copy=True
    )
    vectors.sum_duplicates()
    vectors.eliminate_zeros()
    if vectors.nnz:
        numbers(f"entries of {name}", vectors.data)
    return vectors


def _for_each(name: str, given: ArrayLike, count: int) -> np.ndarray:
    values = numbers(f"values of {name}", given, np.float64)
    if values.shape not in ((1,), (count,)):
        raise LearningError(f"{name} has shape {values.shape}; give one number, or {count}")
    return np.broadcast_to(values, count).copy()
