import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from learning import Algebra, CapacityError, HopfieldNetwork
from tests import oracle


def unit_patterns(count, neurons, dim):
    return oracle.random_states(np.random.default_rng(3), (count, neurons), dim, "normalize")


def test_complex_projection_is_the_pseudo_inverse():
    patterns = unit_patterns(6, 40, 2)
    columns = (patterns[..., 0] + 1j * patterns[..., 1]).T
    expected = columns @ np.linalg.pinv(columns) * (1 - np.eye(40))
    weights = HopfieldNetwork.learn(patterns, "complex", rule="projection").weights
    assert_allclose(weights[..., 0] + 1j * weights[..., 1], expected, atol=1e-12)


def test_octonion_projection_maps_each_pattern_to_itself():
    algebra, patterns = Algebra.named("octonion"), unit_patterns(4, 40, 8)
    weights = HopfieldNetwork.learn(patterns, algebra, rule="projection").weights
    assert_allclose(weights, oracle.tau(algebra, weights.transpose(1, 0, 2)), atol=1e-12)
    for pattern in patterns:
        assert_allclose(oracle.fields(algebra, weights, pattern), pattern, atol=1e-8)


@pytest.mark.parametrize("name", ["real", "complex", "quaternion", "octonion"])
@pytest.mark.parametrize(
    ("rule", "count"), [("hebbian", 2), ("projection", 8), ("exponential", 500)]
)
def test_patterns_come_back_from_damaged_cues(name, rule, count):
    dim, rng = Algebra.named(name).dim, np.random.default_rng(4)
    patterns = oracle.random_states(rng, (count, 128), dim, "split_sign")
    cues = patterns.copy()
    cues[:, ::8] = oracle.random_states(rng, (count, 16), dim, "split_sign")
    network = HopfieldNetwork.learn(patterns, name, "split_sign", rule)
    assert_array_equal(network.recall(cues).states, patterns)


def test_a_repeated_pattern_changes_no_projection_weight():
    patterns = unit_patterns(3, 20, 4)
    once, twice = (
        HopfieldNetwork.learn(patterns[chosen], "quaternion", rule="projection").weights
        for chosen in ([0, 1, 2], [0, 1, 2, 1])
    )
    assert_allclose(twice, once, atol=1e-12)


@pytest.mark.parametrize("name", ["complex", "octonion"])
def test_projection_refuses_more_than_it_can_hold(name):
    with pytest.raises(CapacityError, match="exponential rule"):
        HopfieldNetwork.learn(
            unit_patterns(12, 10, Algebra.named(name).dim), name, rule="projection"
        )
