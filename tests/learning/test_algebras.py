import itertools

import hypercomplex
import kingdon
import numpy as np
import pytest
import quaternion
from numpy.testing import assert_allclose, assert_array_equal

from learning import Algebra, HopfieldNetwork, LearningError
from learning.systems import SYSTEMS
from tests import oracle


def two_numbers(algebra):
    return np.random.default_rng(0).normal(size=(2, algebra.dim))


def test_quaternions_agree_with_numpy_quaternion():
    p, q = np.random.default_rng(0).normal(size=(2, 20, 4))
    expected = quaternion.as_float_array(quaternion.as_quat_array(p) * quaternion.as_quat_array(q))
    for name in "quaternion", "clifford_0_2_conjugate":
        assert_allclose(Algebra.named(name).multiply(p, q), expected)


@pytest.mark.parametrize("doublings", range(1, 7))
def test_cayley_dickson_algebras_agree_with_hypercomplex(doublings):
    algebra, number = (
        Algebra.cayley_dickson(doublings),
        hypercomplex.cayley_dickson_algebra(doublings),
    )
    p, q = two_numbers(algebra)
    assert_allclose(algebra.multiply(p, q), (number(*p) * number(*q)).coefficients())
    assert_allclose(algebra.tau(p), number(*p).conjugate().coefficients())


@pytest.mark.parametrize("signature", [(1, 0, 0), (3, 0, 0), (1, 3, 0), (2, 1, 1), (1, 1, 2)])
def test_clifford_algebras_agree_with_kingdon(signature):
    algebra = Algebra.clifford(*signature)
    theirs = kingdon.Algebra(signature=np.repeat([1, -1, 0], signature).tolist())
    keys = tuple(range(algebra.dim))

    def components(multivector):
        values = dict(multivector.items())
        return [values.get(key, 0) for key in keys]

    p, q = two_numbers(algebra)
    x, y = (theirs.multivector(keys=keys, values=list(number)) for number in (p, q))
    assert_allclose(algebra.multiply(p, q), components(x * y))
    assert_allclose(algebra.tau(p), components(x.conjugate()))
    assert_allclose(Algebra.clifford(*signature, "reversion").tau(p), components(x.reverse()))


@pytest.mark.parametrize(
    "name", [*SYSTEMS, "cayley_dickson_5", "clifford_2_1_1_reversion", "clifford_0_5_conjugate"]
)
def test_what_a_system_reports_is_true_of_random_numbers(name):
    algebra = Algebra.named(name)
    p, q, r = np.random.default_rng(0).normal(size=(3, 200, algebra.dim))

    def times(*factors):
        return oracle.times(algebra, *factors)

    early, late = times(times(p, q), r), times(p, times(q, r))
    assert algebra.valid
    assert algebra.commutative == np.allclose(times(p, q), times(q, p))
    assert algebra.associative == np.allclose(early, late)
    assert algebra.real_part_associative == np.allclose(early[:, 0], late[:, 0])
    assert algebra.positive_semi_definite == np.all(oracle.form(algebra, p, p) >= 0)
    if not algebra.associative:
        a, b, c = np.eye(algebra.dim)[list(algebra.counterexample("associative").basis)]
        assert np.any(times(times(a, b), c) != times(a, times(b, c)))


def test_a_users_own_system_runs_on_the_same_engine():
    # i^2 = -2, written in the basis 1, i.
    algebra, rng = Algebra([[[-2, 0]]]), np.random.default_rng(0)
    assert_array_equal(algebra.multiply([1, 1], [3, 2]), [-1, 5])
    patterns = oracle.random_states(rng, (3, 60), 2, "split_sign")
    cues = patterns * np.where(np.arange(60) % 10, 1, -1)[:, None]
    network = HopfieldNetwork.learn(patterns, algebra, "split_sign", "projection")
    assert_array_equal(network.recall(cues).states, patterns)
    assert network.certificate().guarantee == "theorem"


def test_numbers_of_64_components_are_learned_and_recalled():
    patterns = oracle.random_states(np.random.default_rng(0), (2, 40), 64, "split_sign")
    cues = patterns * (np.arange(40) % 8 > 0)[:, None]
    for name, rule in itertools.product(
        ["cayley_dickson_6", "clifford_0_6_conjugate"], ["hebbian", "projection"]
    ):
        network = HopfieldNetwork.learn(patterns, name, "split_sign", rule)
        assert np.mean(network.recall(cues).states == patterns) > 0.99


QUATERNIONS = Algebra.named("quaternion").table


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Algebra(np.ones((2, 2, 2))), "has_identity.*e0 e0 is 1 \\+ e1, but e0 is 1"),
        (lambda: Algebra([[[1, 0]]], [1, 2]), r"tau_is_involution.*tau\(tau\(e1\)\) is 4 e1"),
        (
            lambda: Algebra(QUATERNIONS, [1] * 4),
            r"reverses_products.*tau\(e1 e2\) is e3, but tau\(e2\) tau\(e1\) is -e3",
        ),
        (lambda: Algebra([[[0, 1]]], [[1, 1], [0, -1]]), r"keeps_real_part.*Re tau\(e1\) is 1"),
        (lambda: Algebra(np.ones((2, 2))), r"shape \(2, 2\)"),
        (lambda: Algebra([[[np.nan, 0]]]), "NaN"),
        (lambda: Algebra([[[1, 0]]], [1, 1, 1]), "2 signs"),
        (lambda: Algebra.named("cayley_dickson_30"), "at most 8"),
        (lambda: Algebra.clifford(1, -1), "from 0 up"),
        (lambda: Algebra.named("clifford_1_1_dagger"), "conjugate or reversion"),
        (lambda: Algebra.named("complex").multiply([1, 2, 3], [1, 2]), "2 real components"),
    ],
)
def test_a_bad_system_is_refused_with_the_axiom_and_a_counterexample(build, message):
    with pytest.raises(LearningError, match=message):
        build()
