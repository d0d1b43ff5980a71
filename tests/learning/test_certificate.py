import numpy as np
import pytest
from numpy.testing import assert_allclose

from learning import Algebra, HopfieldNetwork, make_hermitian
from tests import oracle


def weights_of(name, neurons=5):
    return oracle.hermitian(Algebra.named(name), neurons, np.random.default_rng(0))


def failures(certificate):
    return {c.name: c.evidence for c in certificate.conditions + certificate.layers if not c.holds}


def test_the_pair_of_weights_is_named_however_large_the_others():
    weights = weights_of("quaternion")
    weights[0, 4] *= 1e15
    weights[4, 0] *= 1e15
    weights[1, 3, 2] += 0.01
    certificate = HopfieldNetwork(weights, "quaternion").certificate()
    assert failures(certificate) == {"hermitian": {"neurons": (1, 3)}}
    assert str(certificate).startswith("May not settle")
    assert "w[1, 3]" in certificate["hermitian"].reason


@pytest.mark.parametrize(
    ("name", "activation", "diagonal", "stable"),
    [
        ("complex", "split_sign", (2, 0), True),
        ("complex", "split_sign", (-2, 0), False),
        ("hyperbolic", "split_sign", (2, 1), False),
        ("complex_symmetric", "conjugate_split_sign", (2, 0), False),
        ("dual", "split_sign", (2, -7), True),
        ("dual", "split_sign", (-2, 0), False),
        ("dual", "conjugate_split_sign", (0, 5), True),
        ("dual", "conjugate_split_sign", (2, 0), False),
    ],
)
def test_the_diagonal_that_each_system_allows(name, activation, diagonal, stable):
    weights = weights_of(name)
    weights[2, 2] = diagonal
    network = HopfieldNetwork(weights, name, activation)
    assert network.certificate().stable == stable
    if stable:
        assert not network.transition_graph().has_cycle
    else:
        assert {"neurons": (2, 2)} in failures(network.certificate()).values()


def test_dual_numbers_need_only_their_real_parts_symmetric():
    weights = weights_of("dual")
    weights[..., 1] = np.random.default_rng(1).normal(size=(5, 5))
    network = HopfieldNetwork(weights, "dual", "split_sign")
    assert network.certificate().guarantee == "layered"
    assert not network.transition_graph().has_cycle
    weights[0, 1, 0] += 1
    assert HopfieldNetwork(weights, "dual", "split_sign").certificate().guarantee == "none"


@pytest.mark.parametrize(
    ("name", "activation", "phases"),
    [
        *oracle.UNCERTIFIED,
        *oracle.LAYERED,
        ("dual", "normalize", None),
        ("complex_symmetric", "csgn", 8),
        ("clifford_1_1_conjugate", "tsgn", 4),
        ("clifford_2_0_1_reversion", "split_sign", None),
    ],
)
def test_an_activation_that_is_no_b_projection_is_shown_a_rival(name, activation, phases):
    algebra = Algebra.named(name)
    certificate = HopfieldNetwork(weights_of(name), name, activation, phases=phases).certificate()
    field, chosen, rival = map(np.array, failures(certificate)["b_projection"].values())
    assert_allclose(chosen, oracle.activate(algebra, activation, phases, field, None), atol=1e-12)
    assert not np.allclose(rival, chosen)
    assert oracle.form(algebra, rival, field) >= oracle.form(algebra, chosen, field)


def test_the_triple_of_basis_elements_is_named():
    table = Algebra.named("quaternion").table.copy()
    table[1, 1, 0] = 1
    algebra = Algebra(table, check=False)
    patterns = oracle.random_states(np.random.default_rng(0), (3, 9), 4, "split_sign")
    network = HopfieldNetwork.learn(patterns[:2], algebra, "signed_split_sign", "hebbian")
    a, b, c = np.eye(4)[list(failures(network.certificate())["real_part_associative"]["basis"])]
    early = oracle.times(algebra, oracle.times(algebra, a, b), c)
    assert early[0] != oracle.times(algebra, a, oracle.times(algebra, b, c))[0]
    run = network.recall(patterns[2], 1)
    assert run.energy[-1] == pytest.approx(oracle.energy(algebra, network.weights, run.states))


@pytest.mark.parametrize(("name", "activation", "phases"), oracle.CERTIFIED + oracle.LAYERED)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_call_makes_any_weights_certified(name, activation, phases, dtype):
    weights = np.random.default_rng(0).normal(size=(6, 6, Algebra.named(name).dim)).astype(dtype)
    mended = make_hermitian(weights, name)
    assert not HopfieldNetwork(weights, name, activation, phases=phases).certificate().stable
    assert HopfieldNetwork(mended, name, activation, phases=phases).certificate().stable
    assert_allclose(make_hermitian(mended, name), mended, strict=True)


@pytest.mark.parametrize(("name", "count"), [("real", 7), ("quaternion", 5)])
def test_settling_and_holding_the_patterns_are_told_apart(name, count):
    algebra = Algebra.named(name)
    patterns = oracle.random_states(
        np.random.default_rng(3), (count, 24), algebra.dim, "split_sign"
    )
    weights = oracle.hebbian(algebra, patterns)
    expected = [np.all(oracle.sweep(algebra, weights, p, "split_sign") == p) for p in patterns]
    certificate = HopfieldNetwork.learn(patterns, name, "split_sign", "hebbian").certificate()
    assert certificate.stable
    assert list(certificate.fixed) == expected
    assert len(set(expected)) == 2
    assert all(
        HopfieldNetwork.learn(patterns, name, "split_sign", "projection").certificate().fixed
    )
