import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learning import Algebra, HopfieldNetwork, LearningError
from tests import oracle


def systems(rows):
    return pytest.mark.parametrize(("name", "activation", "phases"), rows)


@systems(oracle.CERTIFIED + oracle.LAYERED)
@pytest.mark.parametrize("rule", ["hebbian", "projection", "exponential", "given"])
@pytest.mark.parametrize("order", ["index", "random"])
def test_certified_networks_settle_and_never_climb(name, activation, phases, rule, order):
    algebra, rng = Algebra.named(name), np.random.default_rng(2)
    patterns, cues = oracle.random_states(rng, (2, 4, 48), algebra.dim, activation, phases)
    if rule == "given":
        network = HopfieldNetwork(
            oracle.hermitian(algebra, 48, rng), name, activation, phases=phases
        )
    else:
        network = HopfieldNetwork.learn(patterns, name, activation, rule, phases=phases)
    run = network.recall(cues, order=order, trajectory=True)
    layered = name.startswith("dual")
    assert network.certificate().guarantee == ("layered" if layered else "theorem")
    steps = np.diff(run.energy)
    assert np.all(steps <= 1e-8)
    assert np.allclose(run.energy[0], network.energy(run.trajectory[0]))
    if activation != "normalize":
        assert set(run.stopped) == {"fixed_point"}
        assert network.is_fixed(run.states).all()
    if not layered:
        moved = np.abs(np.diff(run.trajectory, axis=1)).max(axis=(2, 3)) > 1e-2
        assert moved.any()
        assert np.all(steps[moved] < 0)


@systems(oracle.UNCERTIFIED)
def test_uncertified_networks_can_cycle_even_with_hermitian_weights(name, activation, phases):
    algebra, rng = Algebra.named(name), np.random.default_rng(0)
    networks = [
        HopfieldNetwork(oracle.hermitian(algebra, 4, rng), name, activation) for _ in "1234"
    ]
    cues = oracle.random_states(rng, (20, 4), 2, activation)
    assert not any(network.certificate().stable for network in networks)
    assert any("cycle" in network.recall(cues).stopped for network in networks)
    assert any(network.transition_graph().has_cycle for network in networks)


def test_a_state_that_returns_in_random_order_is_no_cycle():
    weights = np.zeros((3, 3, 1))
    weights[..., 0] = [[0, 1, 0], [-1, 0, 0], [0, 0, 0]]
    run = HopfieldNetwork(weights, "real", "split_sign").recall(np.ones((3, 1)), order="random")
    assert (run.stopped, run.sweeps) == ("max_sweeps", 100)


@pytest.mark.parametrize("name", ["complex", "hyperbolic_conjugate", "clifford_1_1_conjugate"])
@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_users_own_states_are_chosen_by_the_form(name, size, dtype):
    algebra, rng = Algebra.named(name), np.random.default_rng(1)
    states = (size * rng.normal(size=(6, algebra.dim))).astype(dtype)
    weights = oracle.hermitian(algebra, 12, rng)
    network = HopfieldNetwork(weights.astype(dtype), algebra, states)
    expected = states[rng.integers(6, size=12)]
    run = network.recall(expected, trajectory=True)
    for i in range(12):
        field = oracle.fields(algebra, weights, expected)[i]
        expected[i] = states[np.argmax([oracle.form(algebra, state, field) for state in states])]
    assert_array_equal(run.trajectory[1], expected)
    assert (network.certificate().stable, run.stopped) == (True, "fixed_point")
    assert np.all(np.diff(run.energy)[:-1] < 0)


@pytest.mark.parametrize("seed", range(8))
def test_near_duplicates_do_not_make_float32_tremble(seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(-1.5, 1.5, 4096) + rng.normal(0, 0.002, (3, 4096))
    patterns = np.stack([np.cos(angles), np.sin(angles)], axis=-1).astype(np.float32)
    run = HopfieldNetwork.learn(patterns, "complex").recall(patterns)
    assert "max_sweeps" not in run.stopped
    assert np.all(np.diff(run.energy) < 1e-2)  # of 204,800


def test_each_reason_for_stopping():
    agree = HopfieldNetwork([[[0], [1]], [[1], [0]]], "real", "split_sign")
    run = agree.recall([[1], [-1]])
    assert (run.stopped, run.sweeps, run.energy.tolist()) == ("fixed_point", 2, [1, -1, -1])
    assert agree.recall([[1], [-1]], max_sweeps=1).stopped == "max_sweeps"
    assert agree.recall([[1], [-1]], mode="synchronous").stopped == "cycle"
    chase = HopfieldNetwork([[[0], [1]], [[-1], [0]]], "real", "split_sign")
    assert chase.recall([[1], [1]]).stopped == "cycle"

    algebra, rng = Algebra.named("quaternion"), np.random.default_rng(0)
    smooth = HopfieldNetwork(oracle.hermitian(algebra, 6, rng), algebra)
    cue = oracle.random_states(rng, (6,), 4, "normalize")
    assert smooth.recall(cue, 1000, tolerance=1e-3).stopped == "tolerance"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("activation", "phases", "weight"),
    [
        ("csgn", 4, (1, 1)),
        ("split_sign", None, (1, 0)),
        ("normalize", None, (0, 0)),
        ([(0, -1), (1, 0), (0, 1), (-1, 0)], None, (0.3, 0.3)),
    ],
)
def test_the_whole_neuron_keeps_its_state_at_a_tie(activation, phases, weight, dtype):
    weights = np.zeros((2, 2, 2), dtype)
    weights[0, 1], weights[1, 0] = weight, np.multiply(weight, (1, -1))
    cue = [[0, -1], [1, 0]]
    run = HopfieldNetwork(weights, "complex", activation, phases=phases).recall(cue)
    assert_array_equal(run.states, cue)
    assert run.stopped == "fixed_point"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_field_that_cancels_to_rounding_is_a_tie(dtype):
    weights = np.zeros((4, 4, 1), dtype)
    weights[0, 1:, 0] = 0.1, 0.7, -0.8
    network = HopfieldNetwork(weights, "real", "split_sign")
    for first in 1, -1:
        assert network.recall([[first], [1], [1], [1]]).states[0, 0] == first


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: HopfieldNetwork.learn(p, "quaternions"), "no algebra 'quaternions'; choose"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", "sign"), "no activation 'sign'"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", rule="oja"), "no rule 'oja'"),
        (lambda p: HopfieldNetwork.learn(p, "complex"), r"\(2, 5, 4\).*\(P, N, 2\)"),
        (lambda p: HopfieldNetwork.learn(p * np.nan, "quaternion"), "NaN"),
        (lambda p: HopfieldNetwork.learn(p * 1j, "quaternion"), "complex128"),
        (lambda p: HopfieldNetwork.learn(p[:0], "quaternion"), "empty"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", beta=0), "beta"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", "csgn", phases=4), "2 components"),
        (lambda p: HopfieldNetwork.learn(p[..., :2], "complex", "csgn"), "phases"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", phases=4), "no phases"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", p[0]), "listed twice"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion", np.eye(2)), r"\(states, 4\)"),
        (lambda p: HopfieldNetwork.learn(p[..., :2], "dual", "signed_split_sign"), "no zero"),
        (lambda p: HopfieldNetwork.learn(p[..., :2], "dual", rule="solved_projection"), "dot"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").recall(p, order=[0] * 5), "each of"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").recall(p, tolerance=-1), "tolerance"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").fixed_points(), "fewer neurons"),
        (lambda p: HopfieldNetwork(p, "quaternion"), r"\(N, N, 4\)"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").recall(p[:, :4]), r"give \(5, 4\)"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").recall(p, -1), "max_sweeps"),
        (lambda p: HopfieldNetwork.learn(p, "quaternion").recall(p, mode="sync"), "no mode"),
        (lambda p: HopfieldNetwork.learn(np.float32(p), "quaternion").recall(p * 1e39), "large"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(LearningError, match=message):
        call(np.ones((2, 5, 4)))
