"""Activations: from a neuron's field to its next state.

Each has a margin, which says how clearly the field chooses one state. Where the margin is within
rounding of zero the field is a tie, and the whole neuron keeps its state.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learning.algebras import Algebra
from learning.errors import LearningError, look_up
from learning.runtime import inlined, kernel

SPHERE, SIGNS, PHASES = range(3)


def tie_margin(scale: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The largest margin that is a tie, for fields summed from terms of total size `scale`."""
    return (scale * (1e-5 if dtype == np.float32 else 1e-9)).astype(dtype)


@dataclass(frozen=True, eq=False)
class Activation:
    name: str
    kind: int
    #: What `activate` needs to know: the sign of each component, or the roots of unity.
    constants: np.ndarray
    #: Whether it picks the one state s with the largest B(s, field), as Theorem 1 requires.
    b_projection: bool

    @staticmethod
    def named(name: str, algebra: Algebra, phases: int | None = None) -> "Activation":
        """The built-in activation of that name. `phases` is the number of states of `csgn`."""
        return look_up("activation", name, ACTIVATIONS)(algebra, phases)

    @property
    def finite(self) -> bool:
        """Whether a neuron has finitely many states."""
        return self.kind != SPHERE

    def __call__(self, fields: np.ndarray, previous: np.ndarray, ties: ArrayLike) -> np.ndarray:
        """The next states for (cues, neurons, dim) fields; `ties` holds each neuron's margin."""
        states = np.array(previous, fields.dtype, order="C")
        if states.ndim != 3 or states.shape != fields.shape:
            raise LearningError(
                "give fields and previous states of one shape, (cues, neurons, dim)"
            )
        margins = np.full(states.shape[1], ties, fields.dtype)
        _activate_all(self.kind, self.constants, np.ascontiguousarray(fields), margins, states)
        return states


def _normalize(algebra: Algebra, phases: int | None) -> Activation:
    return Activation("normalize", SPHERE, np.zeros((0, 0)), algebra.euclidean)


def _split_sign(algebra: Algebra, phases: int | None) -> Activation:
    diagonal = np.diag(algebra.gram)
    b_projection = np.allclose(algebra.gram, np.diag(diagonal)) and bool(np.all(diagonal > 0))
    return Activation("split_sign", SIGNS, np.ones((1, algebra.dim)), b_projection)


def _csgn(algebra: Algebra, phases: int | None) -> Activation:
    if algebra.dim != 2:
        raise LearningError(
            f"csgn needs numbers of 2 components, but {algebra.name} numbers have {algebra.dim}; "
            "use normalize or split_sign"
        )
    if not isinstance(phases, int | np.integer) or phases < 2:
        raise LearningError(f"csgn needs a whole number of phases from 2 up, not phases={phases}")
    angles = 2 * np.pi * np.arange(phases) / phases
    roots = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    roots[np.abs(roots) < 1e-15] = 0
    return Activation("csgn", PHASES, roots, algebra.euclidean)


ACTIVATIONS: dict[str, Callable[[Algebra, int | None], Activation]] = {
    "normalize": _normalize,
    "split_sign": _split_sign,
    "csgn": _csgn,
}


@inlined
def activate(kind: int, constants: np.ndarray, value: np.ndarray, tie: float) -> bool:
    """Turn the field in `value` into a state. At a tie return False, leaving `value` spoiled."""
    if kind == SPHERE:
        square = 0.0
        for a in range(len(value)):
            square += np.float64(value[a]) ** 2
        norm = math.sqrt(square)
        for a in range(len(value)):
            value[a] /= norm
        return norm > tie
    if kind == SIGNS:
        margin = math.inf
        for a in range(len(value)):
            margin = min(margin, abs(value[a]))
            value[a] = math.copysign(1.0, value[a]) * constants[0, a]
        return margin > tie
    return _nearest_root(constants, value, 0) > tie


@inlined
def _nearest_root(roots: np.ndarray, value: np.ndarray, at: int) -> float:
    """Round components `at` and `at + 1` to a root of unity; return its lead over the next."""
    x, y, count = value[at], value[at + 1], len(roots)
    position = math.atan2(np.float64(y), np.float64(x)) * count / (2 * math.pi)
    nearest = math.floor(position + 0.5)
    best = nearest % count
    second = (nearest + (1 if position > nearest else -1)) % count
    value[at], value[at + 1] = roots[best, 0], roots[best, 1]
    return x * (roots[best, 0] - roots[second, 0]) + y * (roots[best, 1] - roots[second, 1])


@kernel
def _activate_all(
    kind: int, constants: np.ndarray, fields: np.ndarray, ties: np.ndarray, states: np.ndarray
) -> None:
    cues, neurons, dim = states.shape
    value = np.empty(dim, states.dtype)
    for cue in range(cues):
        for i in range(neurons):
            for a in range(dim):
                value[a] = fields[cue, i, a]
            if activate(kind, constants, value, ties[i]):
                for a in range(dim):
                    states[cue, i, a] = value[a]
