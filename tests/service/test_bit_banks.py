"""Banks of the user's own patterns under the multiplicative rule."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from memory_service import InvalidInput
from tests.material import encoded


@pytest.fixture
def pictures(photos):
    grey = photos.mean(axis=3)
    return grey > np.median(grey, axis=(1, 2), keepdims=True)


def flipped(bits, share):
    return bits ^ (np.random.default_rng(1).random(bits.shape) < share)


def filled(store, patterns, kind="image"):
    bank = store.create_bank("bank", kind, rule="multiplicative")
    bank.add(patterns, ids=range(len(patterns)))
    return bank


@pytest.mark.parametrize("count", [1, 2, 6])
def test_the_energy_is_the_squared_distance_from_the_patterns_span(store, count):
    words = np.array(list(itertools.product([-1, 1], repeat=9)))
    chosen = np.random.default_rng(count).choice(len(words), count, replace=False)
    centred = (words[chosen] - words[chosen].mean(axis=0)).T
    offsets = words - words[chosen].mean(axis=0)
    expected = np.sum((offsets - offsets @ centred @ np.linalg.pinv(centred)) ** 2, axis=1)
    results = filled(store, words[chosen], "vector").recall_many(words)
    assert [result.energy[0] for result in results] == pytest.approx(expected, abs=1e-4)
    assert expected[chosen] == pytest.approx(0)
    assert [results[n].id for n in chosen] == list(map(str, range(count)))
    assert all(np.all(np.diff(result.energy) < 1e-4) for result in results)


@pytest.mark.parametrize(
    "form",
    [
        lambda bits: bits,
        lambda bits: bits.astype(np.uint8),
        lambda bits: bits * np.uint8(255),
        lambda bits: bits * 2.0 - 1,
        lambda bits: bits * np.uint8(200) + np.uint8(30),
        lambda bits: encoded(bits),
        lambda bits: np.dstack([bits * np.uint8(255)] * 3),
    ],
)
def test_black_and_white_images_come_back_in_any_form(store, pictures, form):
    bank = filled(store, list(map(form, pictures[:10])))
    results = bank.recall_many(list(map(form, flipped(pictures, 0.1))))
    assert [result.id for result in results] == [*map(str, range(10)), None, None]
    assert_array_equal(results[3].state > results[3].state.max() / 2, pictures[3])
    assert all(bank.certificate().fixed)


@pytest.mark.parametrize("levels", [(0, 1), (-1, 1), (0, 255), (False, True)])
def test_bit_vectors_come_back_at_their_own_levels(store, levels):
    bits = np.random.default_rng(0).random((45, 200)) < 0.5
    bank = filled(store, np.array(levels)[bits[:40].astype(int)], "vector")
    results = bank.recall_many(np.array(levels)[flipped(bits, 0.1).astype(int)])
    assert [result.id for result in results] == [*map(str, range(40)), *[None] * 5]
    assert_array_equal(results[0].state, results[0].pattern)


def test_grey_values_are_soft_evidence(store):
    one, other = bits = np.random.default_rng(0).random((2, 300)) < 0.5
    bank = filled(store, bits, "vector")
    # Most values lean, but only just, towards the other pattern.
    cue = np.where(np.arange(300) < 100, one, 0.48 + 0.04 * other)
    assert_array_equal(bank.recall(cue).state, one)
    assert bank.recall(cue).id == "0"
    assert_array_equal(bank.recall(cue > 0.5).state, other)


def test_masks_duplicates_blank_images_and_a_bank_of_one(store, pictures):
    bank = store.create_bank("bank", rule="multiplicative")
    assert bank.recall(pictures[0]).status == "unknown"
    bank.add(pictures[:1], ["a"])
    assert [r.id for r in bank.recall_many(flipped(pictures[:2], 0.1))] == ["a", None]
    black = np.zeros_like(pictures[0])
    bank.add([pictures[1], pictures[1], black, ~black], ["b", "copy", "black", "white"])
    assert bank.recall(pictures[1]).status == "ambiguous"
    assert [r.id for r in bank.recall_many([black, ~black])] == ["black", "white"]
    known = np.indices(black.shape)[0] < 24
    assert bank.recall(np.where(known, pictures[0], pictures[1]), mask=known).id == "a"


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("image", np.uint8([[0, 128, 255]])),
        ("image", np.uint8([[0, 50, 50]])),
        ("vector", [0, 0.5, 1]),
        ("vector", [3, 7, 7]),
    ],
)
def test_a_pattern_that_is_not_two_valued_is_refused_with_the_way_out(store, kind, pattern):
    with pytest.raises(InvalidInput, match=r"pattern '0' is not .* threshold it"):
        filled(store, [pattern], kind)


@pytest.mark.parametrize(
    "options",
    [{"rule": "multiplicative", "encoding": "complex"}, {"rule": "hebbian", "encoding": "bipolar"}],
)
def test_the_rule_and_the_bipolar_encoding_go_together(store, options):
    with pytest.raises(InvalidInput, match="multiplicative and bipolar together"):
        store.create_bank("bank", **options)
