import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.optimize import linear_sum_assignment

from learning.multiplicative import search
from memory_service import InvalidInput, Store

ASSIGNMENT = ["exactly 1 in each row", "exactly 1 in each column"]


def random_code(rng, overlapping):
    """Constraints that one word obeys, and every word that does."""
    p = int(rng.integers(4, 13))
    words = np.array(list(itertools.product([0, 1], repeat=p)))
    some, valid, constraints = rng.choice(words), np.ones(len(words), bool), []
    groups = np.array_split(rng.permutation(p)[rng.integers(2) :], rng.integers(1, 4))
    if overlapping:
        groups.append(rng.permutation(p)[: p // 2 + 1])
    for group in groups:
        reference = rng.choice(words) * rng.integers(2)
        k = np.sum(some[group] != reference[group])
        valid &= np.sum(words[:, group] != reference[group], axis=1) == k
        count = {"distance": k, "from": reference} if reference.any() else {"exactly": k}
        constraints.append({**count, "of": group})
    return constraints, words[valid]


@pytest.mark.parametrize("overlapping", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_answer_is_the_nearest_word_of_brute_force(store, seed, overlapping):
    rng = np.random.default_rng(seed)
    constraints, valid = random_code(rng, overlapping)
    p = valid.shape[1]
    bank = store.create_bank("code", "code", shape=p, constraints=constraints)
    assert bank.capacity == (None if overlapping else len(valid))
    scores = rng.random((3, p))
    scores[2, ::3] = np.nan
    cues = [*scores, *rng.integers(2, size=(3, p)), rng.integers(5, size=p) / 4, valid[0]]
    for cue, result in zip(cues, bank.recall_many(cues), strict=True):
        distances = np.nansum(np.abs(valid - cue), axis=1)
        nearest = valid[distances < distances.min() + 1e-9].tolist()
        assert result.state.tolist() in nearest
        assert result.status == ("recalled" if len(nearest) == 1 else "ambiguous")
        assert result.id == ("".join(map(str, nearest[0])) if len(nearest) == 1 else None)
        named = [np.nansum(np.abs(np.array(list(c.id), int) - cue)) for c in result.candidates]
        assert named == pytest.approx(np.sort(distances)[:2])
        assert result.energy[-1] == 0


def test_assignments_are_those_of_the_hungarian_method(store):
    bank = store.create_bank("code", "code", shape=(8, 8), constraints=ASSIGNMENT)
    cues = np.random.default_rng(0).random((40, 8, 8))
    for cue, result in zip(cues, bank.recall_many(cues), strict=True):
        assert_array_equal(result.pattern, np.eye(8)[linear_sum_assignment(-cue)[1]])
        assert result.energy[-1] == 0  # the restarts alone had found a valid word
        assert np.all(np.diff(result.energy) <= 0)


def test_it_says_so_when_no_word_is_valid(store):
    triangle = {"exactly": 1, "in_each": [[0, 1], [1, 2], [0, 2]]}
    result = store.create_bank("code", "code", constraints=triangle).recall([1, 0, 0])
    assert (result.status, result.candidates, result.pattern) == ("unknown", [], None)
    assert result.energy[-1] > 0


def test_a_word_that_is_not_proved_nearest_is_not_recalled(store, monkeypatch):
    bank = store.create_bank("code", "code", shape=(8, 8), constraints=ASSIGNMENT)
    monkeypatch.setattr(search, "_SECONDS", 0)
    result = bank.recall(np.random.default_rng(0).random((8, 8)))
    assert result.status == "unknown"
    assert result.candidates
    assert_array_equal([result.state.sum(axis=0), result.state.sum(axis=1)], 1)


@pytest.mark.parametrize(
    ("constraints", "shape", "count"),
    [
        ("Exactly 2 of these 5 bits.", None, 10),
        ("2-of-5", None, 10),
        ("exactly 3 ones", 100, math.comb(100, 3)),
        ("2 bits away from 0110 1001", None, 28),
        ("exactly 2 in each group of 5", 200, 10**40),
        ("exactly 1 of bits 0, 3, 5-7", None, 5 * 2**3),
        ("1 per row", (3, 4), 64),
        (["2 of 5", "2 of 5"], None, 10),
        ({"distance": 1, "from": [-1.0, 1.0, 1.0]}, None, 3),
        ({"exactly": 1, "in_each": [[0, 1], [2, 3, 4]]}, None, 6),
    ],
)
def test_constraints_in_users_words_are_saved_and_counted(
    store, tmp_path, constraints, shape, count
):
    store.create_bank("code", "code", shape=shape, constraints=constraints)
    with Store(tmp_path / "memory.db") as again:
        certificate = again.bank("code").certificate()
    assert (certificate.capacity, certificate.stable) == (count, True)


def test_cues_may_be_bits_signs_scores_or_text(store):
    bank = store.create_bank("code", "code", constraints="1 bit away from 1100")
    cues = [[1, 1, 0, 1], [1, 1, -1, 1], [True, True, False, True], [7, 3, -4, -1], "110?"]
    assert [result.id for result in bank.recall_many(cues)] == ["1101"] * 5
    assert bank.recall([1, 1, 0, 0], mask=[1, 1, 1, 0]).id == "1101"
    with pytest.raises(InvalidInput, match=r"the cue has shape \(3,\)"):
        bank.recall([1, 1, 0])
    with pytest.raises(InvalidInput, match="constraints alone"):
        bank.add([[1, 1, 0, 1]])


@pytest.mark.parametrize(
    ("constraints", "shape", "message"),
    [
        (None, 5, "needs a list of constraints"),
        ("about 2", 5, "'about 2' is not understood"),
        ({"exact": 2}, 5, "not understood"),
        ("exactly 6 of 5", None, "ask for 0 to 5"),
        ({"exactly": -1}, 5, "ask for 0 to 5"),
        ({"exactly": 1.5}, 5, "whole number"),
        ({"exactly": 1, "in_each": "diagonal"}, 4, "whole number"),
        ({"exactly": 1, "in_each": [[0], []]}, 4, "whole number"),
        ({"exactly": 1, "of": [0, 0]}, 4, "twice"),
        ({"distance": 1, "from": "012"}, None, "not bits"),
        ("exactly 2", None, "give a shape"),
        ("2 of 5", 6, "words have 6"),
        ("1 of bits 4-9", 6, "names bit 6"),
        ("1 in each group of 4", 6, "do not divide"),
        ("1 in each row", 6, "rows and columns"),
        (["2 of 5", "3 of 5"], None, "contradict"),
        (["1 in each row", "2 in each column"], (4, 4), "contradict"),
        (ASSIGNMENT, (300, 300), "up to 65,536 bits"),
    ],
)
def test_bad_constraints_are_named_and_make_no_bank(store, constraints, shape, message):
    with pytest.raises(InvalidInput, match=message):
        store.create_bank("code", "code", shape=shape, constraints=constraints)
    assert store.banks() == []
