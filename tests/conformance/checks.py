"""One check for each list of cases in the reference vectors. Each reads every field of a case."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from learning import (
    Activation,
    Algebra,
    HopfieldNetwork,
    LearningError,
    MultiplicativeNetwork,
    configuration_expansion,
    orthogonal_expansion,
)
from learning.factored import FactoredWeights, as_factor
from learning.rules import RULES

OURS = Path(__file__).with_name("vectors")
CHOSEN = Path(os.environ.get("REFERENCE_VECTORS") or OURS)
#: By file and list.
CHECKS = {}


@cache
def load(folder, file):
    return json.loads((folder / f"{file}.json").read_text())


def checks(file, *lists):
    def register(function):
        CHECKS.update({(file, name): function for name in lists})
        return function

    return register


def same(actual, expected, tolerance=1e-9):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def label(case):
    return {"algebra": case["system"], "activation": case["activation"], "phases": case["K"]}


def ties(activation, fields):
    """A tie keeps the previous state, so give one that no activation returns."""
    return np.isnan(activation(fields, np.full(np.shape(fields), np.nan), ties=1e-9)).any(axis=-1)


@checks("algebras", "systems")
def check_system(case, file):
    table = np.zeros((case["dim"],) * 3)
    for a, b, k, value in case["table"]:
        table[a, b, k] = value
    algebra = Algebra(table, case["tau"], check=False)
    if case["valid"]:
        Algebra(table, case["tau"])
        algebra = Algebra.named(case["name"])
        same(algebra.table, table)
        same(algebra.involution, case["tau"])
    else:
        assert case["name"].startswith("bad_")
        with pytest.raises(LearningError, match="breaks the axiom"):
            Algebra(table, case["tau"])
    same(algebra.gram, case["gram"])
    for flag in "commutative", "associative", "real_part_associative", "positive_semi_definite":
        assert getattr(algebra, flag) == case[flag], flag
    for axiom in "tau_is_involution", "tau_reverses_products", "tau_keeps_real_part":
        assert (algebra.counterexample(axiom) is None) == case[axiom], axiom
    for sample in case["samples"]:
        same(algebra.multiply(sample["p"], sample["q"]), sample["pq"])
        same(algebra.tau(sample["p"]), sample["tau_p"])
        same(algebra.form(sample["p"], sample["q"]), sample["B"])


@checks("activations", "cases")
def check_activation(case, file):
    activation = Activation.named(**label(case))
    for sample in case["samples"]:
        field = np.array(sample["v"], float)
        assert ties(activation, field) == sample["tie"]
        same(activation(field, sample["previous"], ties=1e-9), sample["output"])
        same(activation(np.float32(field), sample["previous"], ties=1e-5), sample["output"], 1e-6)


@checks("trajectories", "cases")
def check_trajectory(case, file):
    network = HopfieldNetwork(case["weights"], **label(case))
    assert network.certificate().guarantee == case["guarantee"]
    same(network.fields(case["start"]), case["start_field"])
    same(network.energy(case["start"]), case["start_energy"])
    assert len(case["states"]) == (3 if case["activation"] == "normalize" else 5)

    # A sweep at a time, as a run would stop at a fixed point or a cycle.
    state, tied = np.array(case["start"], float), False
    for expected, energy in zip(case["states"], case["energies"], strict=True):
        run = network.recall(state, 1)
        same(run.states, expected)
        same(run.energy[-1], energy)
        for i, neuron in enumerate(run.states):
            tied |= ties(network.activation, network.fields(state)[i])
            state[i] = neuron
    assert tied == case["ties"]

    for dtype, tolerance in (np.float64, 1e-9), (np.float32, 1e-4):
        network = HopfieldNetwork(np.array(case["weights"], dtype), **label(case))
        run = network.recall(case["start"], len(case["states"]), trajectory=True)
        same(run.trajectory[1:], case["states"][: run.sweeps], tolerance)


@checks("learning", "rules")
def check_rules(case, file):
    patterns, algebra = np.array(case["patterns"], float), Algebra.named(case["system"])

    def learned(rule):
        return HopfieldNetwork.learn(patterns, **label(case), rule=rule).weights

    same(learned("hebbian"), case["hebbian"])
    assert (case["projection"] is not None) == algebra.associative
    if algebra.associative:
        weights = learned("projection")
        weights[np.diag_indices(len(weights))] = RULES["projection"](
            algebra, patterns
        ).dropped_diagonal
        same(weights, case["projection"])
    solved = case["system"] in ("complex", "quaternion", "octonion", "sedenion")
    assert (case["solved_projection"] is not None) == solved
    if solved:
        same(learned("solved_projection"), case["solved_projection"], 1e-7)


@checks("learning", "factored")
def check_factored(case, file):
    a, b, states = (np.array(array, float) for array in (case["a"], case["b"], [case["x"]]))
    weights = FactoredWeights(Algebra.named(case["system"]), a.shape[1], as_factor(a), as_factor(b))
    same(weights.fields(states, weights.summarize(states))[0], case["field"])


@checks("learning", "exponential")
def check_exponential(case, file):
    network = HopfieldNetwork.learn(case["patterns"], **label(case), beta=case["beta"])
    memory = RULES["exponential"](network.algebra, np.array(case["patterns"], float))
    same(memory.summarize(np.array([case["start"]], float))[0], case["similarities"])
    for mode in "synchronous", "asynchronous":
        run = network.recall(case["start"], 1, mode=mode)
        same(run.states, case[mode])
        same(run.energy, [case["start_energy"], case[f"{mode}_energy"]])


@checks("examples", "example4")
def check_graph(case, file):
    graph = HopfieldNetwork(case["weights"], **label(case)).transition_graph()
    same(graph.successors, case["successors"])
    assert graph.fixed_points == case["fixed_points"]
    assert graph.has_cycle == case["has_cycle"]
    assert graph.reachable(file["start"]) == case["reachable"]


@checks("examples", "example5")
def check_real_equivalent(case, file):
    check_graph(case, file)
    wanted = case["source"], case["activation"]
    [source] = [c for c in file["example4"] if (c["system"], c["activation"]) == wanted]
    real = HopfieldNetwork(source["weights"], **label(source)).real_equivalent()
    same(real.weights, case["weights"])


def codes(states):
    return [int("".join("01"[int(sign > 0)] for sign in state), 2) for state in states]


def check_result(network, result):
    ground = network.ground_states()
    assert sorted(codes(ground)) == result["ground_states"]
    assert ground.count == len(result["ground_states"])
    same(network.energy(list(ground)), [result["ground_energy"]] * ground.count)
    assert codes(network.fixed_points()) == result["fixed_points"]


def check_classes(classes, case):
    sizes = set(np.abs(case["u"]))
    kind = "configuration" if sizes == {1} else "with_zeros" if 0 in sizes else "graded"
    assert kind == case["kind"]
    same(classes.overlaps, case["overlaps"])
    assert classes.sizes == [states.count for states in classes] == case["class_sizes"]


@checks("multiplicative", "single")
def check_single(case, file):
    network = MultiplicativeNetwork(case["u"], case["f"], case["g"])
    classes = network.classes()
    check_classes(classes, case)
    same(case["f"] * len(case["u"]) - classes.energies, case["F"])
    assert classes.ground == case["ground_classes"]
    check_result(network, case)


@checks("multiplicative", "path")
def check_path(case, file):
    classes = MultiplicativeNetwork(case["u"]).classes()
    check_classes(classes, case)
    assert classes.last_class(case["q"]) == case["k_max"]
    same(classes.critical_points(case["q"]), case["critical_points"])
    for point in case["points"]:
        network = MultiplicativeNetwork.on_path(case["u"], point["x"], case["q"])
        assert network.classes().ground == [point["ground_class"]]
        check_result(network, point)


def check_on_path(case, u, v=None):
    network = MultiplicativeNetwork.on_path(u, case["x"], case["q"], v=v)
    check_result(network, case)
    check_result(MultiplicativeNetwork(u, case["f"], case["g"], v=v), case)


@checks("multiplicative", "two_vector")
def check_two_vectors(case, file):
    check_on_path(case, [case["u"], case["v"]])


@checks("multiplicative", "separated")
def check_separated(case, file):
    check_on_path(case, case["u"], case["v"])


@checks("multiplicative", "quasi_hebbian")
def check_expansions(case, file):
    assert not np.diag(case["J"]).any()
    vectors, _ = orthogonal_expansion(case["J"])
    same(vectors, case["vectors"])
    # The squared lengths are the eigenvalues less the least, and the eigenvalues sum to 0.
    shifted = np.append(np.sum(vectors**2, axis=1), 0)
    same(shifted - shifted.mean(), case["eigenvalues"])
    states, weights = configuration_expansion(case["J"])
    assert codes(states) == case["configurations"]
    same(weights, case["configuration_weights"])
