"""The blocked engine gives the trajectory of a plain loop over dense weights."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from learning import Algebra, HopfieldNetwork
from tests import oracle

# Two whole blocks of neurons and part of a third.
NEURONS = 75
every_system = pytest.mark.parametrize(
    ("name", "activation", "phases"), oracle.CERTIFIED + oracle.LAYERED + oracle.UNCERTIFIED
)


def case(name, activation, phases, patterns=4, cues=3):
    algebra, rng = Algebra.named(name), np.random.default_rng(5)
    states = oracle.random_states(rng, (patterns + cues, NEURONS), algebra.dim, activation, phases)
    return algebra, states[:patterns], states[patterns:]


@every_system
@pytest.mark.parametrize("rule", ["hebbian", "projection"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-3)])
def test_learned_weights_follow_the_plain_loop(name, activation, phases, rule, dtype, tolerance):
    algebra, patterns, cues = case(name, activation, phases)
    network = HopfieldNetwork.learn(patterns.astype(dtype), name, activation, rule, phases=phases)
    weights = oracle.hebbian(algebra, patterns)
    if rule == "projection":  # exact ties need float64 weights; a solve stops sooner in float32
        exact = HopfieldNetwork.learn(patterns, name, rule=rule)
        weights = (exact if algebra.associative else network).weights.astype(float)
    run = network.recall(cues, max_sweeps=3, tolerance=0)
    assert run.states.dtype == dtype
    margin = 1e-5 if dtype == np.float32 else 1e-9
    for n, state in enumerate(cues):
        energies = [oracle.energy(algebra, weights, state)]
        for _ in range(run.sweeps[n]):
            state = oracle.sweep(algebra, weights, state, activation, phases, margin=margin)
            energies.append(oracle.energy(algebra, weights, state))
        assert_allclose(run.states[n], state, atol=tolerance)
        assert_allclose(run[n].energy, energies, atol=10 * tolerance)


@every_system
def test_any_given_weights_follow_the_plain_loop(name, activation, phases):
    algebra, _, cues = case(name, activation, phases)
    weights = np.random.default_rng(1).normal(size=(NEURONS, NEURONS, algebra.dim))
    network = HopfieldNetwork(weights, name, activation, phases=phases)
    for cue, state in zip(cues, network.recall(cues, max_sweeps=1).states, strict=True):
        assert_allclose(state, oracle.sweep(algebra, weights, cue, activation, phases), atol=1e-9)
        assert_allclose(network.fields(cue), oracle.fields(algebra, weights, cue), atol=1e-9)
        assert network.energy(cue) == pytest.approx(oracle.energy(algebra, weights, cue))


@every_system
@pytest.mark.parametrize("mode", ["synchronous", "asynchronous"])
def test_the_exponential_rule_follows_the_plain_loop(name, activation, phases, mode):
    algebra, patterns, cues = case(name, activation, phases, cues=1)
    network = HopfieldNetwork.learn(patterns, name, activation, phases=phases, beta=3.0)
    expected = oracle.exponential_sweep(
        algebra, patterns, 3.0, cues[0], activation, phases, mode == "synchronous"
    )
    run = network.recall(cues[0], max_sweeps=1, mode=mode)
    assert_allclose(run.states, expected, atol=1e-9)
    overlaps = oracle.form(algebra, patterns, expected[None]).mean(axis=1)
    assert run.energy[-1] == pytest.approx(-np.log(np.exp(3 * overlaps).sum()))


@pytest.mark.parametrize("learned", [True, False])
@pytest.mark.parametrize("name", ["complex", "octonion"])
def test_random_and_given_orders_follow_the_plain_loop(name, learned):
    algebra, patterns, (thresholds, *cues) = case(name, "normalize", None)
    weights = oracle.hebbian(algebra, patterns)
    network = HopfieldNetwork(weights, algebra)
    if learned:
        network = HopfieldNetwork.learn(patterns, algebra, rule="hebbian")
    run = network.recall(cues, 3, order="random", seed=7, thresholds=thresholds, trajectory=True)
    rng = np.random.default_rng(7)
    orders = [rng.permutation(NEURONS) for _ in range(3)]
    for cue, trajectory in zip(cues, run.trajectory, strict=True):
        expected = [cue]
        for order in orders:
            expected.append(
                oracle.sweep(algebra, weights, expected[-1], "normalize", None, thresholds, order)
            )
        assert_allclose(trajectory, expected, atol=1e-9)
    given = network.recall(cues, 1, order=orders[0], thresholds=thresholds)
    assert_allclose(given.states, run.trajectory[:, 1])


def test_the_exponential_rule_takes_an_order():
    _, patterns, (cue, *_) = case("quaternion", "normalize", None)
    forwards = HopfieldNetwork.learn(patterns, "quaternion", beta=30)
    backwards = HopfieldNetwork.learn(patterns[:, ::-1], "quaternion", beta=30)
    assert_allclose(
        forwards.recall(cue, 1, order=range(NEURONS)[::-1]).states,
        backwards.recall(cue[::-1], 1, mode="asynchronous").states[::-1],
    )


def test_large_dense_weights_give_the_same_fields_on_all_cores():
    rng = np.random.default_rng(0)
    weights, state = rng.normal(size=(801, 801, 2)), rng.normal(size=(801, 2))
    fields = HopfieldNetwork(weights, "complex").fields(state)
    assert_allclose(fields @ [1, 1j], (weights @ [1, 1j]) @ (state @ [1, 1j]))


@pytest.mark.parametrize("learned", [True, False])
def test_thresholds_are_added_to_the_fields(learned):
    algebra, patterns, (cue, thresholds, _) = case("octonion", "normalize", None)
    weights = oracle.hebbian(algebra, patterns)
    network = HopfieldNetwork(weights, algebra)
    if learned:
        network = HopfieldNetwork.learn(patterns, algebra, rule="hebbian")
    run = network.recall(cue, max_sweeps=1, thresholds=thresholds)
    expected = oracle.sweep(algebra, weights, cue, "normalize", thresholds=thresholds)
    assert_allclose(run.states, expected, atol=1e-9)
    pull = np.sum(expected * thresholds)
    assert run.energy[-1] == pytest.approx(oracle.energy(algebra, weights, expected) - pull)


def test_a_cue_runs_the_same_alone_in_a_batch_and_from_other_threads():
    _, patterns, cues = case("quaternion", "split_sign", None, cues=150)
    network = HopfieldNetwork.learn(patterns, "quaternion", "split_sign", "projection")
    together = network.recall(cues)
    with ThreadPoolExecutor(8) as threads:
        alone = list(threads.map(network.recall, cues))
    assert len(set(together.sweeps)) > 1
    assert_array_equal(together.states, [run.states for run in alone])
    assert_array_equal(together.sweeps, [run.sweeps for run in alone])


@pytest.mark.parametrize("rule", ["hebbian", "projection", "exponential"])
def test_no_matrix_of_neurons_by_neurons_is_formed(rule):
    patterns = oracle.random_states(np.random.default_rng(0), (3, 40_000), 4, "normalize")
    patterns = patterns.astype(np.float32)
    HopfieldNetwork.learn(patterns[:, :64], "quaternion", rule=rule).recall(patterns[0, :64])
    tracemalloc.start()
    run = HopfieldNetwork.learn(patterns, "quaternion", rule=rule).recall(patterns[0], 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # the matrix would take 25,600e6
    assert np.mean(np.sum(run.states * patterns[0], axis=1)) > 0.99
