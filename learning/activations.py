"""Activations: from a neuron's field to its next state.

Each has a margin, which says how clearly the field chooses one state. Where the margin is within
rounding of zero the field is a tie, and the whole neuron keeps its state.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learning.algebras import Algebra
from learning.arguments import numbers, whole
from learning.errors import LearningError, look_up
from learning.runtime import inlined, kernel
from learning.systems import conjugation

SPHERE, SIGNS, PHASES, LISTED = range(4)
_MAX_PHASES = 2**20


def tie_margin(scale: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The largest margin that is a tie, for fields summed from terms of total size `scale`."""
    return (scale * (1e-5 if dtype == np.float32 else 1e-9)).astype(dtype)


@dataclass(frozen=True, eq=False)
class Activation:
    name: str
    kind: int
    dim: int
    #: What `activate` needs to know: the sign of each component; the roots of unity; or each
    #: listed state, followed by the row that gives its fit to a field.
    constants: np.ndarray
    #: Whether it picks the one state s with the largest B(s, field), as Theorem 1 requires.
    b_projection: bool

    @staticmethod
    def named(
        activation: str | ArrayLike, algebra: str | Algebra, phases: int | None = None
    ) -> Activation:
        """The built-in activation of that name, or the B-projection onto (states, dim) numbers.

        `phases` is the number of roots of unity of `csgn` and `tsgn`.
        """
        algebra = Algebra.named(algebra)
        if isinstance(activation, str):
            chosen = look_up("activation", activation, ACTIVATIONS)(algebra, phases)
        else:
            chosen = _listed(algebra, numbers("states", activation, np.float64))
        if phases is not None and chosen.kind != PHASES:
            raise LearningError(f"{chosen.name} has no phases; leave them out, or use csgn or tsgn")
        return chosen

    @property
    def finite(self) -> bool:
        """Whether a neuron has finitely many states."""
        return self.kind != SPHERE

    @property
    def count(self) -> float:
        """How many states a neuron has."""
        if self.kind == LISTED:
            return len(self.constants)
        if self.kind == PHASES:
            return len(self.constants) ** (self.dim // 2)
        return 2**self.dim if self.kind == SIGNS or self.dim == 1 else math.inf

    def states(self) -> np.ndarray:
        """All `count` states, in the order of their codes: the first component counts highest."""
        if self.kind == LISTED:
            return self.constants[:, : self.dim]
        digits = self.constants if self.kind == PHASES else np.array([[-1.0], [1.0]])
        choices = itertools.product(range(len(digits)), repeat=self.dim // digits.shape[1])
        return digits[np.array(list(choices))].reshape(-1, self.dim)

    def __call__(self, fields: np.ndarray, previous: ArrayLike, ties: ArrayLike = 0) -> np.ndarray:
        """The next states for (..., neurons, dim) fields. Margins up to `ties` keep `previous`."""
        fields = np.ascontiguousarray(fields, np.result_type(np.asarray(fields), np.float32))
        states = np.array(previous, fields.dtype, order="C")
        if states.shape != fields.shape or states.shape[-1] != self.dim:
            raise LearningError(f"give fields and previous states of one shape, (..., {self.dim})")
        shape = -1, *np.atleast_2d(states).shape[-2:]
        margins = np.full(shape[1], ties, fields.dtype)
        _activate_all(
            self.kind, self.constants, fields.reshape(shape), margins, states.reshape(shape)
        )
        return states


def _normalize(algebra: Algebra, phases: int | None) -> Activation:
    return Activation("normalize", SPHERE, algebra.dim, np.zeros((0, 0)), algebra.euclidean)


def _signs(name: str, algebra: Algebra, signs: np.ndarray) -> Activation:
    scales = np.diag(algebra.gram)
    b_projection = np.allclose(algebra.gram, np.diag(scales)) and bool(np.all(scales * signs > 0))
    return Activation(name, SIGNS, algebra.dim, signs[None], b_projection)


def _split_sign(algebra: Algebra, phases: int | None) -> Activation:
    return _signs("split_sign", algebra, np.ones(algebra.dim))


def _conjugate_split_sign(algebra: Algebra, phases: int | None) -> Activation:
    _check_dim("conjugate_split_sign", algebra, 2)
    return _signs("conjugate_split_sign", algebra, conjugation(2))


def _signed_split_sign(algebra: Algebra, phases: int | None) -> Activation:
    activation = _signs("signed_split_sign", algebra, np.sign(np.diag(algebra.gram)))
    if not activation.b_projection:
        raise LearningError(
            f"signed_split_sign needs a diagonal form with no zero on it, which {algebra.name} "
            "numbers lack; use split_sign, or give a list of states"
        )
    return activation


def _roots(name: str, algebra: Algebra, phases: int | None, dim: int) -> Activation:
    _check_dim(name, algebra, dim)
    count = whole(f"the phases of {name}", phases, least=2)
    if count > _MAX_PHASES:
        raise LearningError(f"{count:,} phases are over {_MAX_PHASES:,}; use fewer, or normalize")
    angles = 2 * np.pi * np.arange(count) / count
    roots = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    roots[np.abs(roots) < 1e-15] = 0
    # The form must be a dot product on each pair. Two phases leave its second component at 0.
    scales, used = np.diag(algebra.gram)[::2].repeat(2), slice(None, None, 2 if count == 2 else 1)
    b_projection = np.allclose(algebra.gram[used], np.diag(scales)[used]) and scales.min() > 0
    return Activation(name, PHASES, dim, roots, bool(b_projection))


def _listed(algebra: Algebra, states: np.ndarray) -> Activation:
    if states.ndim != 2 or states.shape[1] != algebra.dim or len(states) < 2:
        raise LearningError(
            f"the states have shape {states.shape}; for {algebra.name} neurons give two or more, "
            f"as (states, {algebra.dim})"
        )
    if len(np.unique(states + 0, axis=0)) < len(states):
        raise LearningError("a state is listed twice, so it could never win; list each once")
    # Fits grow as the square of the states' size, and tie margins are set for a size of 1.
    fits = states @ algebra.gram / np.max(np.sum(states**2, axis=1))
    name = f"the best of {len(states)} states"
    return Activation(name, LISTED, algebra.dim, np.hstack([states, fits]), True)


def _check_dim(name: str, algebra: Algebra, dim: int) -> None:
    if algebra.dim != dim:
        raise LearningError(
            f"{name} needs numbers of {dim} components, but {algebra.name} numbers have "
            f"{algebra.dim}; use normalize, split_sign or signed_split_sign"
        )


ACTIVATIONS: dict[str, Callable[[Algebra, int | None], Activation]] = {
    "normalize": _normalize,
    "split_sign": _split_sign,
    "conjugate_split_sign": _conjugate_split_sign,
    "signed_split_sign": _signed_split_sign,
    "csgn": lambda algebra, phases: _roots("csgn", algebra, phases, 2),
    "tsgn": lambda algebra, phases: _roots("tsgn", algebra, phases, 4),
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
    if kind == PHASES:
        margin = math.inf
        for at in range(0, len(value), 2):
            margin = min(margin, _nearest_root(constants, value, at))
        return margin > tie
    return _best_listed(constants, value) > tie


@inlined
def _best_listed(constants: np.ndarray, value: np.ndarray) -> float:
    """Replace the field by the listed state that fits it best; return its lead over the next."""
    dim, winner, best, second = len(value), 0, -math.inf, -math.inf
    for n in range(len(constants)):
        fit = 0.0
        for a in range(dim):
            fit += constants[n, dim + a] * value[a]
        if fit > best:
            winner, best, second = n, fit, best
        else:
            second = max(second, fit)
    for a in range(dim):
        value[a] = constants[winner, a]
    return best - second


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
