"""Multiplicative networks against brute force over dense couplings."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from learning import (
    LearningError,
    MultiplicativeNetwork,
    configuration_expansion,
    orthogonal_expansion,
)


def all_states(p):
    return np.array(list(itertools.product([-1.0, 1.0], repeat=p)))


def as_set(states):
    return {tuple(state) for state in np.array(list(states), int).tolist()}


def couplings(u, f):
    return (u.T * f) @ u * (1 - np.eye(u.shape[1]))


def random_network(seed):
    """Whole entries give many ties, and real ones none."""
    rng = np.random.default_rng(seed)
    count, p = rng.integers(1, 4), rng.integers(2, 13)
    u = (
        rng.integers(-2, 3, (count, p)) * rng.choice([1, 0.1])
        if seed % 3
        else rng.normal(size=(count, p))
    )
    u[range(count), rng.integers(p, size=count)] = 1
    f, g = rng.choice([-1, -1, -0.3, 0, 0.5], count), rng.integers(-3, 4, count)
    v = rng.integers(-1, 2, u.shape) if seed % 4 == 0 else None
    return MultiplicativeNetwork(u, f, g, v=v), couplings(u, f), g @ (u if v is None else v)


@pytest.mark.parametrize("seed", range(80))
def test_ground_states_and_fixed_points_are_those_of_brute_force(seed):
    network, weights, thresholds = random_network(seed)
    states = all_states(len(weights))
    energies = -np.sum(states * (states @ weights + 2 * thresholds), axis=1)
    lowest = energies < energies.min() + 1e-9
    fixed = np.all(states * (states @ weights + thresholds) > -1e-9, axis=1)

    ground = network.ground_states()
    assert_allclose(network.energy(states), energies, atol=1e-9)
    assert as_set(ground) == as_set(states[lowest])
    assert ground.count == len(list(ground)) == lowest.sum()
    assert [state in ground for state in states[::7]] == lowest[::7].tolist()
    assert as_set(ground.sample(5, seed)) <= as_set(states[lowest])
    assert_array_equal(network.fixed_points(), states[fixed])
    assert_array_equal(network.is_fixed(states), fixed)
    assert network.certificate().stable


@pytest.mark.parametrize("seed", range(30))
def test_recall_follows_the_plain_loop_downhill(seed):
    network, weights, thresholds = random_network(seed)
    rng = np.random.default_rng(seed)
    state, order = rng.choice([-1, 1], len(weights)), rng.permutation(len(weights))
    run = network.recall(state, order=order, trajectory=True)
    fields = weights @ state + thresholds
    together = np.where(np.abs(fields) > 1e-9, np.sign(fields), state)
    assert_array_equal(network.recall(state, 1, mode="synchronous").states, together)
    for expected in run.trajectory[1:]:
        for i in order:
            if state[i] * (weights[i] @ state + thresholds[i]) < -1e-9:
                state[i] *= -1
        assert_array_equal(expected, state)
    assert run.stopped == "fixed_point"
    assert np.all(np.diff(run.energy)[:-1] < 0)


def test_samples_are_uniform_and_seeded():
    ground = MultiplicativeNetwork([1, 1, 1, 1, 2, 0], -1, 0).ground_states()
    counts = Counter(map(tuple, ground.sample(3200, seed=1)))
    assert len(counts) == ground.count == 16
    assert 150 < min(counts.values()) <= max(counts.values()) < 250
    assert_array_equal(ground.sample(seed=2), ground.sample(seed=2))


def test_any_class_can_be_made_the_ground_state():
    u = np.array([1, -2, 2, 0, 6, -7]) / 3
    states, classes = all_states(6), MultiplicativeNetwork(u).classes()
    assert sum(classes.sizes) == 64
    for k, overlap in enumerate(classes.overlaps):
        expected = as_set(states[np.isclose(states @ u, overlap)])
        assert as_set(MultiplicativeNetwork.for_class(u, k).ground_states()) == expected
        assert as_set(classes[k]) == expected


def test_two_classes_share_the_ground_state_at_each_critical_point():
    u = [1, 1, 2, 3, -3]
    for k, x in enumerate(MultiplicativeNetwork(u).classes().critical_points(q=4), 1):
        assert MultiplicativeNetwork.on_path(u, x, q=4).classes().ground == [k - 1, k]


def test_a_large_memory_is_counted_sampled_and_listed_lazily():
    p, k = 100_000, 30_000
    u = np.random.default_rng(0).choice([-1, 1], p)
    network = MultiplicativeNetwork(u, -1, p - 2 * k)
    ground = network.ground_states()
    assert ground.count == math.comb(p, k)
    for state in *itertools.islice(ground, 2), ground.sample(seed=0), network.recall(u).states:
        assert np.sum(state != u) == k
        assert state in ground
    assert u not in ground
    with pytest.raises(LearningError, match=r"classes\[k\].count"):
        _ = network.classes().sizes


def test_vectors_that_share_no_neuron_are_solved_apart():
    groups = sparse.kron(sparse.eye_array(1500), np.ones((1, 5)))
    ground = MultiplicativeNetwork(groups, -1, -1).ground_states()
    assert ground.count == 10**1500
    assert np.all(np.sum(next(iter(ground)).reshape(-1, 5) > 0, axis=1) == 2)


@pytest.mark.parametrize("p", [40, 1_000_000])
def test_exponentially_many_classes_are_refused_but_recall_goes_on(p):
    network = MultiplicativeNetwork(np.random.default_rng(0).normal(size=p), -1, 3)
    for listing in network.classes, network.ground_states:
        with pytest.raises(LearningError, match="over 4,194,304 partial sums"):
            listing()
    assert network.is_fixed(network.recall(np.ones(p)).states)


@pytest.mark.parametrize("expand", [orthogonal_expansion, configuration_expansion])
def test_expansions_give_back_the_matrix_off_its_diagonal(expand):
    half = np.random.default_rng(0).normal(size=(7, 7))
    matrix = (half + half.T) * (1 - np.eye(7))
    expansion = expand(half + half.T)
    assert_allclose(couplings(*expansion), matrix, atol=1e-12)
    states = all_states(7)
    assert_allclose(MultiplicativeNetwork(*expansion).fields(states), states @ matrix, atol=1e-12)


def test_each_greedy_term_takes_what_it_should_from_the_remainder():
    half = np.random.default_rng(0).normal(size=(30, 30))
    matrix = (half + half.T) * (1 - np.eye(30))
    vectors, weights = configuration_expansion(matrix, terms=120)
    left = np.sum((matrix - couplings(vectors, weights)) ** 2)
    assert left == pytest.approx(np.sum(matrix**2) - np.sum(weights**2) * 30 * 29)
    assert left < 0.05 * np.sum(matrix**2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MultiplicativeNetwork([0, 0]), "u is all zeros"),
        (lambda: MultiplicativeNetwork([[1, 1], [0, 0]]), r"u\[1\] is all zeros"),
        (lambda: MultiplicativeNetwork([1, np.nan]), "NaN"),
        (lambda: MultiplicativeNetwork([1, 1], g=[1, 2]), "one number"),
        (lambda: MultiplicativeNetwork([1, 1], v=[1, 1, 1]), "that of u"),
        (lambda: MultiplicativeNetwork([1, 1]).recall([0, 1]), "only -1 and 1"),
        (lambda: MultiplicativeNetwork([1, 1]).recall([1, 1, 1]), r"give \(2,\)"),
        (lambda: MultiplicativeNetwork.for_class([1, 1], 3), "from 0 to 2"),
        (lambda: MultiplicativeNetwork.on_path([1, 1], 0.5, q=0), "q must"),
        (lambda: MultiplicativeNetwork(np.eye(2)).classes(), "one vector"),
        (lambda: MultiplicativeNetwork(np.ones(21)).fixed_points(), "fewer neurons"),
        (lambda: orthogonal_expansion([[0, 1], [2, 0]]), "symmetric"),
        (lambda: configuration_expansion(np.ones((30, 30))), "terms="),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(LearningError, match=message):
        call()
