import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from learning import Algebra, HopfieldNetwork, LearningError
from tests import oracle


@pytest.mark.parametrize(
    ("name", "activation", "phases"),
    [("complex", "csgn", 5), ("tessarine", "tsgn", 3), ("dual", "conjugate_split_sign", None)],
)
def test_the_graph_is_that_of_brute_force(name, activation, phases):
    algebra = Algebra.named(name)
    weights = np.random.default_rng(0).normal(size=(3, 3, algebra.dim))
    graph = HopfieldNetwork(weights, name, activation, phases=phases).transition_graph()
    assert len(graph) == (phases or 4) ** (3 * algebra.dim // 2)
    for code, i in itertools.product(range(0, len(graph), 3), range(3)):
        state = graph.state(code)
        expected = oracle.sweep(algebra, weights, state, activation, phases, order=[i])
        assert_allclose(graph.state(graph.successors[code, i]), expected, atol=1e-12)
        assert graph.code(state) == code
    with pytest.raises(LearningError, match="no code"):
        graph.state(len(graph))
    with pytest.raises(LearningError, match="no state"):
        graph.code(graph.state(0) / 2)


@pytest.mark.parametrize(
    ("name", "activation"),
    [
        ("quaternion", "split_sign"),
        ("complex_symmetric", "conjugate_split_sign"),
        ("clifford_1_1_conjugate", "signed_split_sign"),
        ("dual", "split_sign"),
    ],
)
def test_the_real_equivalent_has_the_same_fixed_points_and_sweeps(name, activation):
    algebra, rng = Algebra.named(name), np.random.default_rng(0)
    network = HopfieldNetwork(oracle.hermitian(algebra, 3, rng), name, activation)
    real = network.real_equivalent()
    fixed = network.fixed_points()
    assert len(fixed)
    assert_array_equal(real.fixed_points(), fixed.reshape(len(fixed), -1, 1))
    cues = oracle.random_states(rng, (9, 3), algebra.dim, activation)
    flat = real.recall(cues.reshape(9, -1, 1), 1).states
    assert_array_equal(flat.reshape(cues.shape), network.recall(cues, 1).states)


@pytest.mark.parametrize(("rule", "beta"), [("projection", None), ("exponential", 2)])
def test_learned_networks_have_real_equivalents_too(rule, beta):
    *patterns, state = oracle.random_states(np.random.default_rng(0), (4, 30), 8, "normalize")
    network = HopfieldNetwork.learn(patterns, "octonion", rule=rule, beta=beta)
    real = network.real_equivalent()
    assert_allclose(real.fields(state.reshape(-1, 1)).reshape(30, 8), network.fields(state))
    assert real.energy(state.reshape(-1, 1)) == pytest.approx(network.energy(state))
