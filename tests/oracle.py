"""The network as the textbook has it: dense weights, one neuron at a time, float64.

It takes an algebra's table and involution, and nothing else, from the code under test.
"""

import itertools

import numpy as np


def times(algebra, p, q):
    return np.einsum("...a,...b,abk->...k", p, q, algebra.table, optimize=np.ndim(p) > 2)


def tau(algebra, p):
    return np.einsum("ab,...b->...a", algebra.involution, p)


def form(algebra, p, q):
    return times(algebra, tau(algebra, p), q)[..., 0]


def fields(algebra, weights, state):
    return np.einsum("ija,jb,abk->ik", weights, state, algebra.table, optimize=True)


def energy(algebra, weights, state):
    return -0.5 * form(algebra, state, fields(algebra, weights, state)).sum()


def hebbian(algebra, patterns):
    outer = times(algebra, patterns[:, :, None], tau(algebra, patterns)[:, None, :])
    return without_diagonal(outer.sum(axis=0) / patterns.shape[1])


def without_diagonal(weights):
    return weights * (1 - np.eye(len(weights)))[..., None]


def hermitian(algebra, neurons, rng):
    weights = rng.normal(size=(neurons, neurons, algebra.dim))
    return without_diagonal(weights + tau(algebra, weights.transpose(1, 0, 2)))


def roots(phases):
    turns = np.exp(2j * np.pi * np.arange(phases) / phases)
    return np.stack([turns.real, turns.imag], axis=1)


def signs(algebra, activation):
    basis = np.eye(algebra.dim)
    if activation == "signed_split_sign":
        return np.sign([form(algebra, unit, unit) for unit in basis])
    return np.array([1, -1]) if activation == "conjugate_split_sign" else 1


def activate(algebra, activation, phases, field, previous, margin=1e-9):
    if activation == "normalize":
        size = np.linalg.norm(field)
        return field / size if size > margin else previous
    if activation in ("csgn", "tsgn"):
        fits = field.reshape(-1, 2) @ roots(phases).T
        ranked = np.sort(fits, axis=1)
        tie = np.min(ranked[:, -1] - ranked[:, -2]) <= margin
        return previous if tie else roots(phases)[fits.argmax(axis=1)].ravel()
    return np.sign(field) * signs(algebra, activation) if np.abs(field).min() > margin else previous


def sweep(algebra, weights, state, activation, phases=None, thresholds=0, order=None, margin=1e-9):
    state, thresholds = state.copy(), np.broadcast_to(thresholds, state.shape)
    for i in range(len(state)) if order is None else order:
        field = times(algebra, weights[i], state).sum(axis=0) + thresholds[i]
        state[i] = activate(algebra, activation, phases, field, state[i], margin)
    return state


def exponential_sweep(algebra, patterns, beta, state, activation, phases, synchronous):
    old, state = state, state.copy()
    for i in range(len(state)):
        seen = old if synchronous else state
        overlaps = np.array([form(algebra, pattern, seen).mean() for pattern in patterns])
        shares = np.exp(beta * (overlaps - overlaps.max()))
        state[i] = activate(
            algebra, activation, phases, shares @ patterns[:, i] / shares.sum(), state[i]
        )
    return state


def random_states(rng, shape, dim, activation, phases=None):
    if activation == "normalize":
        states = rng.normal(size=(*shape, dim))
        return states / np.linalg.norm(states, axis=-1, keepdims=True)
    if activation in ("csgn", "tsgn"):
        return roots(phases)[rng.integers(phases, size=(*shape, dim // 2))].reshape(*shape, dim)
    return rng.choice([-1.0, 1.0], size=(*shape, dim))


#: Algebra, activation and phases, for every kind of system that Theorem 1 covers.
DIVISION = [
    *itertools.product(
        ["real", "complex", "quaternion", "octonion"], ["normalize", "split_sign"], [None]
    ),
    ("complex", "csgn", 4),
    ("complex", "csgn", 7),
]
EUCLIDEAN = [
    *DIVISION,
    ("hyperbolic", "split_sign", None),
    ("tessarine", "tsgn", 5),
    ("sedenion", "split_sign", None),
    ("sedenion", "normalize", None),
    ("clifford_0_3_conjugate", "normalize", None),
    ("clifford_3_0_reversion", "split_sign", None),
]
CERTIFIED = [
    *EUCLIDEAN,
    ("complex_symmetric", "conjugate_split_sign", None),
    ("hyperbolic_conjugate", "conjugate_split_sign", None),
    ("clifford_1_1_conjugate", "signed_split_sign", None),
    ("clifford_1_2_reversion", "signed_split_sign", None),
]
LAYERED = list(
    itertools.product(["dual", "dual_conjugate"], ["split_sign", "conjugate_split_sign"], [None])
)
UNCERTIFIED = [
    ("complex_symmetric", "split_sign", None),
    ("hyperbolic_conjugate", "split_sign", None),
    ("complex", "conjugate_split_sign", None),
    ("hyperbolic", "conjugate_split_sign", None),
]
