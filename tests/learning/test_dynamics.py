import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learning import Algebra, HopfieldNetwork, LearningError
from tests import oracle


@pytest.mark.parametrize(("name", "activation", "phases"), oracle.EUCLIDEAN)
@pytest.mark.parametrize("rule", ["hebbian", "projection", "exponential"])
def test_recall_never_raises_the_energy(name, activation, phases, rule):
    dim, rng = Algebra.named(name).dim, np.random.default_rng(2)
    patterns, cues = oracle.random_states(rng, (2, 5, 48), dim, activation, phases)
    network = HopfieldNetwork.learn(patterns, name, activation, rule, phases=phases)
    run = network.recall(cues)
    assert network.certificate().stable
    assert np.all(np.diff(run.energy) <= 1e-8)
    assert np.all(run.energy[:, -1] < run.energy[:, 0])
    assert np.allclose(run.energy[:, -1], network.energy(run.states))
    if activation != "normalize":
        assert set(run.stopped) == {"fixed_point"}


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
    [("csgn", 4, (1, 1)), ("split_sign", None, (1, 0)), ("normalize", None, (0, 0))],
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
